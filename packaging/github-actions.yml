# A job for the repository of an MPI library. Copy it to .github/workflows/, and put the tarball
# from `make dist` and your waivers in ci/.
name: MPI conformance
on: [push, pull_request]

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Build the library
        run: |
          ./configure --prefix="$RUNNER_TEMP/mpi"
          make -j"$(nproc)" install
      - name: Build mpitest
        run: |
          sudo apt-get update && sudo apt-get install -y libjansson-dev elfutils
          mkdir mpitest && tar -xf ci/mpitest-*.tar.gz -C mpitest --strip-components=1
          cd mpitest && ./configure --with-mpi="$RUNNER_TEMP/mpi" && make -j"$(nproc)"
      - name: Test
        run: make -C mpitest testing RUNTESTS_OPTS="--waivers $PWD/ci/waivers.conf"
      - name: Summarize
        if: always()
        run: cat mpitest/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conformance
          path: mpitest/summary.*
