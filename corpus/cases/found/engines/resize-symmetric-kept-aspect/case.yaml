guards: half_pixel_symmetric meets a length that keep_aspect_ratio_policy has rounded
grade: firm
backend: cpu
symptom: wrong-value
evidence: the specification's formula, in exact arithmetic
