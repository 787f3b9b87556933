guards: an output is a sequence, whose type keep_io_types does not keep
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: wrong-type
says: "sequence(float16"
evidence: what it writes declares an output of another type
