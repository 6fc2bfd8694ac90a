## The registry: a line for each sampler, in the order that --help shows them.
## NAME.c defines `const fp_sampler fp_NAME_sampler`.
samplers =
samplers += src/sample/fixed.c
samplers += src/sample/all.c
samplers += src/sample/first.c
samplers += src/sample/consecutive.c
samplers += src/sample/adaptive.c
samplers += src/sample/advanced_adaptive.c
samplers += src/sample/multi_clip.c
samplers += src/sample/segments.c
samplers += src/sample/windows.c
samplers += src/sample/fps.c
samplers += src/sample/keyframes.c
