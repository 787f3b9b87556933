families += {'algebra': ['matmul', 'reduction', 'softmax']}
oracle_sources += files('dot.c', 'lanes.c', 'product.c')
