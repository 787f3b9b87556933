guards: a DequantizeLinear of int32 comes before Transpose
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQPropagationTransformer
evidence: it runs unoptimized, and fails optimized
same_as: optimizer/qdq-propagation-int32-dq
