import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A report from a sanitizer must not pass for the exit status of a finding.
os.environ["UBSAN_OPTIONS"] = "exitcode=99"
# onnxruntime allocates so often that long traces and the usual quarantine would slow every test.
# So would names in the trace of each crash that a test provokes; ASAN_OPTIONS=symbolize=1 has them.
USUAL = "exitcode=99:malloc_context_size=4:quarantine_size_mb=16:symbolize=0"
os.environ["ASAN_OPTIONS"] = f"{USUAL}:{os.environ.get('ASAN_OPTIONS', '')}"
# numpy's idle threads would spin in each Python worker.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# OpenVINO's thread library otherwise loads its parts in a way that ASan refuses.
os.environ["TBB_ENABLE_SANITIZERS"] = "1"


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors = (len(reporter.stats.get(k, [])) for k in ("passed", "failed", "error"))
    reporter.write_line(f"{passed} passed, {failed + errors} failed")
