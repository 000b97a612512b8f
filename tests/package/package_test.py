"""Uses hone from outside its checkout. CMakeLists.txt passes what it knows in the environment."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, SHADER, CMAKE = (Path(os.environ[name]) for name in ("BUILD", "SHADER", "CMAKE"))
CC, CXX, VERSION = (os.environ[name] for name in ("CC", "CXX", "VERSION"))
FLAGS = os.environ["FLAGS"].split()  # what a program needs to link this build

FILES = """bin/hone include/hone/hone.h include/hone/hone_c.h include/hone/specialize.h
    include/hone/specialize_c.h lib*/**/libhone.a lib*/**/libhone.so
    lib*/**/pkgconfig/hone.pc lib*/**/cmake/hone/hone-config.cmake lib/hone/hone-validator.so lib/hone/bin/spirv-opt
    lib/hone/compat/libSPIRV-Tools-opt.so share/doc/hone/LICENSE share/man/man1/hone.1
    share/bash-completion/completions/hone share/zsh/site-functions/_hone share/fish/*/hone.fish""".split()


def run(*command, **environment):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False,
                            env=os.environ | environment)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stdout}")
    return result.stdout


class InTemporaryFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name)
        cls.output = cls.folder / "out.spv"
        run(BUILD / "hone", "-O", "--preserve-bindings", SHADER, "-o", cls.output)
        cls.expected = cls.output.read_bytes()

    def assert_optimizes(self, *command, **environment):
        self.output.unlink(missing_ok=True)
        messages = run(*command, **environment)
        self.assertEqual(self.output.read_bytes(), self.expected)
        return messages

    def assert_c_example_works(self, program, **environment):
        self.assert_optimizes(program, SHADER, self.output, "-O", "--preserve-bindings", **environment)

    def assert_complete(self, prefix):
        self.assertEqual([pattern for pattern in FILES if not any(prefix.glob(pattern))], [])
        self.assert_optimizes(prefix / "bin/hone", "-O", "--preserve-bindings", "--validate", SHADER, "-o", self.output)

    def build_and_run_consumer(self, *arguments):
        source, build = self.folder / "consumer", self.folder / "consumer-build"
        shutil.copytree(ROOT / "examples", source)
        shutil.copy(ROOT / "tests/package/consumer/CMakeLists.txt", source)
        run(CMAKE, "-S", source, "-B", build, *arguments)
        run(CMAKE, "--build", build, "--parallel", str(os.cpu_count()))
        self.assert_optimizes(build / "in_cpp", SHADER, self.output)
        self.assert_c_example_works(build / "in_c")
        return build


class Installed(InTemporaryFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Nothing may depend on where it was installed.
        run(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.libraries = next(cls.prefix.rglob("libhone.a")).parent

    def test_has_every_file_and_a_program_that_finds_its_validator(self):
        self.assert_complete(self.prefix)

    def test_finds_its_validator_as_spirv_opt_too(self):
        link = self.folder / "spirv-opt"
        link.symlink_to(self.prefix / "bin/hone")
        for program in (link, self.prefix / "lib/hone/bin/spirv-opt"):
            # Without the validator it would warn.
            self.assertEqual(self.assert_optimizes(program, "-O", "--preserve-bindings", SHADER, "-o", self.output), "")

    def test_libraries_export_the_api_and_no_more(self):
        headers = (header for header in (self.prefix / "include/hone").glob("*.h") if header.name != "export.h")
        declarations = "".join(header.read_text() for header in headers)
        api = set(re.findall(r"HONE_API [^(]*?(~?\w+|operator=)\(", declarations))

        def names(symbols):
            return {re.sub(r"^hone::(Context::|PreparedModule::)?|[(\[].*", "", symbol) for symbol in symbols}

        shared = run("nm", "--dynamic", "--defined-only", "--demangle", self.libraries / "libhone.so")
        self.assertEqual(names(re.findall(r"^\w+ \w (.*)", shared, re.MULTILINE)), api)
        # Instances of the standard library's templates are weak, and visible in any object.
        static = run("readelf", "--symbols", "--wide", "--demangle", self.libraries / "libhone.a")
        self.assertEqual(names(re.findall(r"(?:FUNC|OBJECT) +GLOBAL +DEFAULT +\d+ (?!__odr_asan)(.*)", static)), api)

    def test_works_through_pkg_config(self):
        def pkg_config(*arguments):
            return run("pkg-config", *arguments, "hone", PKG_CONFIG_PATH=str(self.libraries / "pkgconfig")).split()

        self.assertEqual(pkg_config("--modversion"), [VERSION])
        program, place = self.folder / "example", {"LD_LIBRARY_PATH": str(self.libraries)}
        run(CXX, "-std=c++20", *FLAGS, ROOT / "examples/optimize_file.cpp", *pkg_config("--cflags", "--libs"),
            "-o", program)
        self.assert_optimizes(program, SHADER, self.output, **place)

        static = [word.replace("-lhone", "-l:libhone.a") for word in pkg_config("--cflags", "--libs", "--static")]
        run(CC, "-std=c99", "-pedantic-errors", *FLAGS, ROOT / "examples/optimize_file.c", *static, "-o", program)
        self.assert_c_example_works(program)

    def test_works_through_find_package(self):
        build = self.build_and_run_consumer(f"-DCMAKE_PREFIX_PATH={self.prefix}",
                                            f"-DCMAKE_EXE_LINKER_FLAGS={' '.join(FLAGS)}")
        self.assert_c_example_works(build / "in_c_shared")

    def test_the_example_of_a_shader_build_works(self):
        examples, build = self.folder / "examples", self.folder / "examples-build"
        shutil.copytree(ROOT / "examples", examples)
        run(CMAKE, "-S", examples / "shader_build", "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}",
            f"-DGLSLANG={os.environ['GLSLANG']}")
        run(CMAKE, "--build", build)
        self.assertLess((build / "assets/forward_lighting.spv").stat().st_size, len(self.expected))

    def test_the_build_folder_of_shaders_may_be_a_link(self):
        source, elsewhere = self.folder / "linked", self.folder / "scratch/disk"
        source.mkdir()
        elsewhere.mkdir(parents=True)
        (source / "build").symlink_to(elsewhere)
        shutil.copy(SHADER, source / "sky.spv")
        (source / "release.flags").write_text("--preserve-bindings\n")
        (source / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.21)
            project(linked LANGUAGES CXX)
            find_package(hone REQUIRED)
            hone_optimize_shaders(shaders SHADERS sky.spv FLAGS -O -Oconfig=release.flags OUTPUT_DIRECTORY ../out)""")
        run(CMAKE, "-G", "Ninja", "-S", source, "-B", source / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(CMAKE, "--build", source / "build")
        self.assertEqual((source / "out/sky.spv").read_bytes(), self.expected)

    def test_each_shader_is_a_step_that_needs_only_its_declared_inputs(self):
        project = self.folder / "steps"
        source, build = project / "source", project / "build"
        (source / "ui parts").mkdir(parents=True)
        for name in ("sky.spv", "ui parts/text.spv"):
            shutil.copy(SHADER, source / name)
        (source / "release.flags").write_text("--preserve-bindings\n")
        (source / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.21)
            project(steps LANGUAGES CXX)
            find_package(hone REQUIRED)
            hone_optimize_shaders(shaders SHADERS sky.spv "ui parts/text.spv" FLAGS -O -Oconfig=release.flags
              OUTPUT_DIRECTORY out)""")
        run(CMAKE, "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")

        def steps_after_touching(*names):
            for name in names:
                made = max(output.stat().st_mtime_ns for output in (build / "out").rglob("*.spv"))
                while (source / name).stat().st_mtime_ns <= made:
                    (source / name).touch()
            return sorted(re.findall(r"Optimizing (.*)", run("ninja", "-C", build)))

        self.assertEqual(steps_after_touching(), ["sky.spv", "ui parts/text.spv"])
        self.assertEqual((build / "out/ui parts/text.spv").read_bytes(), self.expected)
        self.assertEqual(steps_after_touching(), [])
        self.assertEqual(steps_after_touching("sky.spv"), ["sky.spv"])
        self.assertEqual(steps_after_touching("release.flags"), ["sky.spv", "ui parts/text.spv"])

        # As a remote worker would: in another place, with the files that Ninja knows of, and no environment.
        remote = self.folder / "remote"
        query = run("ninja", "-C", build, "-t", "query", "out/sky.spv")
        inputs = re.findall(r"^    (/.*)", query.partition("outputs:")[0], re.MULTILINE)
        self.assertEqual({Path(file).name for file in inputs}, {"sky.spv", "release.flags", "hone"})
        command = run("ninja", "-C", build, "-t", "commands", "out/sky.spv").partition("&&")[2]
        for file in map(Path, inputs):
            copy = remote / (file.relative_to(project) if file.name != "hone" else "hone")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
            command = command.replace(str(file), str(copy))
        self.assertNotIn(str(project), command)
        (remote / "build").mkdir()
        subprocess.run(command, shell=True, check=True, cwd=remote / "build", env={})
        self.assertEqual((remote / "build/out/sky.spv").read_bytes(), self.expected)


class Archives(InTemporaryFolder):
    def pack(self, generator, pattern):
        run(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder)
        return next(self.folder.glob(pattern))

    def test_the_tarball_holds_an_installation(self):
        tarball = self.pack("TGZ", f"hone-{VERSION}-*.tar.gz")
        run("tar", "-xf", tarball, "-C", self.folder)
        self.assert_complete(self.folder / tarball.name.removesuffix(".tar.gz"))

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's dpkg-dev")
    def test_the_debian_package_holds_an_installation(self):
        package = self.pack("DEB", f"hone_{VERSION}_*.deb")
        self.assertIn("libc6", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--extract", package, self.folder / "root")
        self.assert_complete(self.folder / "root/usr")


class FetchContent(InTemporaryFolder):
    def test_builds_only_the_library_and_needs_nothing_of_the_tests(self):
        # A repository of its own holds what is not yet committed too, and needs no checkout.
        repository = self.folder / "hone"
        for folder in ("cmake", "include", "src", "tests", "tools"):
            shutil.copytree(ROOT / folder, repository / folder)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--message=hone")

        build = self.build_and_run_consumer(
            f"-DHONE_URL={repository.as_uri()}", "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON",
            f"-DCMAKE_FIND_ROOT_PATH={self.folder}", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY")
        self.assertIn("Total Tests: 0", run(CMAKE.with_name("ctest"), "--test-dir", build, "--show-only"))
        built = {file.name for file in (build / "_deps/hone-build").rglob("*hone*") if file.suffix in (".a", ".so")}
        self.assertEqual(built, {"libhone.a", "libhone_grammar.a"})


if __name__ == "__main__":
    unittest.main()
