guards: a QuantizeLinear to int8 spells out its output_dtype
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQS8ToU8Transformer
evidence: it runs unoptimized, and fails optimized
same_as: optimizer/qdq-s8-to-u8-stale-output-dtype
ordinary: true
