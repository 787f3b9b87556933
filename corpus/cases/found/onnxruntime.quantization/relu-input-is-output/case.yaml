guards: the input of a Relu is an output too, and gets the range of the Relu
grade: firm
backend: python:module=onnxruntime.quantization,method=qoperator,activations=uint8 1.32.0
symptom: wrong-value
says: "is 0, not -1"
evidence: onnxruntime gives the stored result for the original, and another for what it writes
