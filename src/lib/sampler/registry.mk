## The registry: a line for each sampler, in the order that --help shows them.
## NAME.c defines `const fp_sampler fp_NAME_sampler`.
samplers =
samplers += src/lib/sampler/fixed.c
samplers += src/lib/sampler/all.c
samplers += src/lib/sampler/first.c
samplers += src/lib/sampler/consecutive.c
samplers += src/lib/sampler/adaptive.c
samplers += src/lib/sampler/advanced_adaptive.c
samplers += src/lib/sampler/multi_clip.c
samplers += src/lib/sampler/segments.c
samplers += src/lib/sampler/windows.c
samplers += src/lib/sampler/fps.c
samplers += src/lib/sampler/keyframes.c
