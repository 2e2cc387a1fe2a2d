"""Spack recipe for mpitest. Copy it to packages/mpitest/ of a repository of your own."""

from spack.package import depends_on, license, version, which, working_dir
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Mpitest(AutotoolsPackage):  # type: ignore[misc]
    """Tells whether an MPI library conforms to the MPI standard."""

    # The tarball is that of `make dist`; Spack looks for it in a mirror.
    url = "file:///mpitest-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("0.1.0")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("jansson@2.11:")
    depends_on("mpi")

    def configure_args(self) -> list[str]:
        return [f"MPICC={self.spec['mpi'].mpicc}"]

    def check(self) -> None:
        with working_dir(self.build_directory):
            which("driver/runtests", required=True)("--tier", "smoke")

    def test_smoke(self) -> None:
        """Run a quick sample of each subject against the MPI library."""
        which(self.prefix.bin.runtests, required=True)("--tier", "smoke")
