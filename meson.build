project(
  'harness',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.3',
  default_options: ['c_std=gnu11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'],
)

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DHARNESS_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  # Callbacks share a signature, and table rows leave their last fields zero.
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# A sanitizer intercepts C++ exceptions, which runtimes throw, only if it finds their library at start.
if get_option('b_sanitize') != 'none'
  add_project_link_arguments('-Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state', language: 'c')
endif

root = include_directories('.')
libm = compiler.find_library('m')
threads = dependency('threads')
python = import('python').find_installation(modules: ['onnx'])
site_packages = run_command(
  python,
  '-c',
  'import onnx, pathlib; print(pathlib.Path(onnx.__file__).parents[1])',
  check: true,
).stdout().strip()

operator_groups = [
  'algebra',
  'attention',
  'control',
  'conversion',
  'math',
  'ml',
  'neural',
  'quantized',
  'random',
  'recurrent',
  'tensor',
  'text',
  'transformer',
  'vision',
]

subdir('support')
subdir('model')
subdir('oracle')
subdir('backends')
subdir('generator')
subdir('minimizer')
subdir('corpus')
subdir('triage')
subdir('reports')
subdir('trial')
subdir('diagnosis')
subdir('guidance')
subdir('campaign')
subdir('cli')
subdir('onnx_harness')

harness = executable(
  'harness',
  harness_sources,
  dependencies: campaign,
  install: true,
)

foreach name, made : {
  'harness.1': [['manual'], get_option('mandir') / 'man1'],
  'harness.bash': [['completion', 'bash'], get_option('datadir') / 'bash-completion/completions'],
  'harness.fish': [['completion', 'fish'], get_option('datadir') / 'fish/vendor_completions.d'],
}
  custom_target(
    output: name,
    command: [harness, made[0]],
    capture: true,
    install: true,
    install_dir: made[1],
    install_tag: 'doc',
  )
endforeach

has_libfuzzer = compiler.links(
  'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }',
  args: '-fsanitize=fuzzer',
  name: 'libFuzzer',
)
if has_libfuzzer
  executable(
    'harness-libfuzzer',
    'guidance/libfuzzer_main.c',
    link_args: '-fsanitize=fuzzer',
    override_options: ['b_sanitize=none'],
    install: true,
  )
endif

subdir('benchmarks')
if get_option('tests')
  subdir('tests')
endif
