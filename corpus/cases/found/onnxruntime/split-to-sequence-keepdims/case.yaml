guards: SplitToSequence has a split, and so must ignore keepdims 0
grade: firm
backend: ort 1.32.0
symptom: wrong-shape
evidence: onnx.reference gives the stored result
