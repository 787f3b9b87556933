families += {'recurrent': ['recurrent']}
