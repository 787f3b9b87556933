import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A report from a sanitizer must not pass for the exit status of a finding.
os.environ["UBSAN_OPTIONS"] = "exitcode=99"
# onnxruntime allocates so often that long traces and the usual quarantine would slow every test.
os.environ["ASAN_OPTIONS"] = "exitcode=99:malloc_context_size=4:quarantine_size_mb=16"
# OpenVINO's thread library otherwise loads its parts in a way that ASan refuses.
os.environ["TBB_ENABLE_SANITIZERS"] = "1"


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors = (len(reporter.stats.get(k, [])) for k in ("passed", "failed", "error"))
    reporter.write_line(f"{passed} passed, {failed + errors} failed")
