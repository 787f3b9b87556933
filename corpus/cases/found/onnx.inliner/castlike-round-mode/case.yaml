guards: CastLike has a round_mode, which its body drops
grade: firm
backend: python:module=onnx.inliner,method=schema 1.24.0
symptom: wrong-value
says: "is 4, not 2"
evidence: onnx.reference gives another result for what it writes
