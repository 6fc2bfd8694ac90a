# For a local build. On conda-forge, its own pins take this file's place.
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
