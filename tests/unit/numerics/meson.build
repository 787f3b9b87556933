# The oracle's arithmetic against MPFR.
numerics = [cmocka, oracle, dependency('mpfr'), dependency('glib-2.0')]
sampling = static_library('sampling', 'sampling.c', dependencies: numerics)
foreach name : ['functions', 'operations', 'rounding', 'sums']
  executable('test-' + name, 'test_' + name + '.c', link_with: sampling, dependencies: numerics)
endforeach
