guards: Exp, Add and Log follow each other, and what is added is not 1
grade: firm
backend: opencv 5.1.0
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
