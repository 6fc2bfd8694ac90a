# rattler-build build --experimental --recipe packaging/conda
# The flag is for load_from_file. CONTRIBUTING.md says what to fill in for conda-forge.
schema_version: 1

context:
  version: ${{ load_from_file("../../VERSION") | trim }}

package:
  name: framepick
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script: ${{ PYTHON }} -m pip install . -vv --no-deps --no-build-isolation

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - autoconf
    - automake
    - make
    - pkg-config
  host:
    - python
    - pip
    - setuptools
    - wheel
    - brotli
    - expat
    - ffmpeg
    - libarchive
    - libcurl
    - libiconv
    - lz4-c
    - snappy
    - xxhash
    - yaml
    - zlib
    - zstd
  run:
    - python
    - numpy
  ignore_run_exports:
    from_package:
      - xxhash # only its header is used
    by_name:
      - libbrotlicommon
      - libbrotlienc

tests:
  - python:
      imports:
        - framepick
        - framepick.decord
      pip_check: true
  - package_contents:
      bin:
        - framepick
      files:
        - share/man/man1/framepick.1
  - files:
      source:
        - samples/count.mp4
    script:
      - framepick --version | grep -x "framepick ${{ version }}"
      - framepick sample -n 8 samples/count.mp4 | grep -F '"indices":[0,14,28,42,57,71,85,99]'
      - framepick probe samples/count.mp4 | framepick pack -d packed --size 64 - -o packed.jsonl
      - >-
        python -c "import framepick;
        clips = framepick.Dataset('packed.jsonl', framepick.Sampler(num_frames=4), cover=32);
        assert clips[0]['video'].shape == (4, 32, 32, 3)"

about:
  summary: Exact frame counts, frame samplers and their pictures
  description: |
    framepick decides which frames of each video a model will see. It counts a video's frames
    exactly, usually without decoding them, and picks some by a rule that you choose. The command
    writes their indices as a manifest, and the Python package returns them as NumPy arrays.
  license: Apache-2.0
  license_file:
    - LICENSE
    - NOTICE
