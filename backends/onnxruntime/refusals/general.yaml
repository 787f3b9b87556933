# An error that matches a pattern in this folder states a deliberate limit, so its verdict is
# `unsupported`. A pattern is a shell glob, without regard to case.
- "*not supported*"
- "*unsupported*"
- "*not implemented*"
- "*does not support*"
- "*only support*"
- "*support * only*"
- "*is not a registered function/op*"
- "*official released onnx opset versions*"
- "*by design*"
