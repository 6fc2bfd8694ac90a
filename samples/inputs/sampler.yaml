type: advanced-adaptive
params:
  clip: center
  jitter: 1.5
  strategies:
    - {stride: 1, stride_prob: 0.7, frame_lengths: [17, 33], frame_lengths_prob: harmonic}
    - {stride: 2, stride_prob: 0.3, frame_lengths: [9, 17], frame_lengths_prob: [0.2, 0.8]}
