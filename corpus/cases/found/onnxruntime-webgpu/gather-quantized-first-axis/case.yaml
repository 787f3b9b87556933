guards: GatherBlockQuantized has its blocks along the first axis
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: wrong-value
evidence: the CPU provider gives the stored outputs
