families += {'random': ['random']}
