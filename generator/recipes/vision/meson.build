families += {'vision': ['grid', 'region', 'resize', 'suppression']}
motif_names += ['images']
