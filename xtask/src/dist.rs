//! Builds a tarball and a Debian package in `target/dist`, from the program and the files in `packaging`.

use crate::{Result, USAGE, cargo, root};
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// Each shell, and where it looks for completions under a prefix such as `/usr`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/mailda"),
    ("fish", "share/fish/vendor_completions.d/mailda.fish"),
    ("zsh", "share/zsh/site-functions/_mailda"),
];
const DOCS: &str = "share/doc/mailda";

pub(crate) fn run(arguments: &[String]) -> Result {
    let binary = match arguments {
        [] => build()?,
        [option, path] if option == "--binary" => fs::canonicalize(path).map_err(|error| format!("{path}: {error}"))?,
        _ => return Err(USAGE.into()),
    };
    let named = output(Command::new(&binary).arg("--version"))?;
    let version = named.trim().strip_prefix("mailda ").ok_or(format!("{} is not mailda", binary.display()))?;

    let dist = root().canonicalize()?.join("target/dist");
    fs::create_dir_all(&dist)?;
    for package in [tarball(&binary, version, &dist)?, debian_package(&binary, version, &dist)?] {
        println!("{}", package.display());
    }
    Ok(())
}

fn build() -> Result<PathBuf> {
    let target = root().join("target");
    cargo(&["build", "--locked", "--release", "--package", "mailda", "--target-dir", &target.to_string_lossy()])?;
    Ok(target.join("release/mailda"))
}

fn tarball(binary: &Path, version: &str, dist: &Path) -> Result<PathBuf> {
    let name = format!("mailda-{version}-{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    let staging = tempfile::tempdir()?;
    let prefix = staging.path().join(&name);
    install_common_files(binary, &prefix)?;
    for file in ["packaging/mailda.service", "packaging/mailda-admin"] {
        copy_into(file, &prefix.join("share/mailda"))?;
    }
    for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
        copy_into(file, &prefix.join(DOCS))?;
    }
    normalize_modes(&prefix)?;

    let tarball = dist.join(format!("{name}.tar.gz"));
    let options = ["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--file"];
    output(Command::new("tar").args(options).arg(&tarball).arg(&name).current_dir(staging.path()))?;
    Ok(tarball)
}

fn debian_package(binary: &Path, version: &str, dist: &Path) -> Result<PathBuf> {
    let staging = tempfile::tempdir()?;
    let package = staging.path().join("debian/mailda");
    let usr = package.join("usr");
    install_common_files(binary, &usr)?;
    // Debian's zsh looks here for what packages install.
    fs::rename(usr.join("share/zsh/site-functions"), usr.join("share/zsh/vendor-completions"))?;
    copy_into("packaging/mailda-admin", &usr.join("sbin"))?;
    copy_into("packaging/mailda.service", &package.join("lib/systemd/system"))?;
    copy_into("packaging/debian/copyright", &usr.join(DOCS))?;

    let control = package.join("DEBIAN");
    for script in ["postinst", "prerm", "postrm"] {
        copy_into(&format!("packaging/debian/{script}"), &control)?;
    }

    let architecture = output(Command::new("dpkg").arg("--print-architecture"))?;
    let values = [
        ("@VERSION@", version.to_string()),
        ("@ARCHITECTURE@", architecture.clone()),
        ("@MAINTAINER@", last_commit("%cn <%ce>")?),
        ("@DATE@", last_commit("%cD")?),
        ("@LIBRARIES@", library_packages(staging.path(), &usr.join("bin/mailda"))?),
        ("@SIZE@", kibibytes(&package)?),
    ];
    let changelog = usr.join(DOCS).join("changelog");
    write(&changelog, &fill_in("packaging/debian/changelog", &values)?)?;
    compress(&changelog)?;

    let find_checksums = ["lib", "usr", "-type", "f", "-exec", "md5sum", "{}", "+"];
    let checksums = output(Command::new("find").args(find_checksums).current_dir(&package))?;
    write(&control.join("md5sums"), &checksums)?;
    write(&control.join("control"), &fill_in("packaging/debian/control", &values)?)?;
    normalize_modes(&package)?;

    let file = dist.join(format!("mailda_{version}_{}.deb", architecture.trim()));
    output(Command::new("dpkg-deb").args(["--root-owner-group", "--build"]).arg(&package).arg(&file))?;
    Ok(file)
}

/// Puts what both packages hold under `prefix`.
fn install_common_files(binary: &Path, prefix: &Path) -> Result {
    let program = prefix.join("bin/mailda");
    output(Command::new("install").args(["-D", "--strip"]).arg(binary).arg(&program))?;
    for (shell, path) in COMPLETIONS {
        write(&prefix.join(path), &output(Command::new(&program).args(["completions", shell]))?)?;
    }

    let page = prefix.join("share/man/man1/mailda.1");
    let options = ["--no-info", "--locale=C.UTF-8", "--include=packaging/mailda.h2m"];
    write(&page, &output(Command::new("help2man").args(options).arg(&program).current_dir(root()))?)?;
    compress(&page)?;
    compress(&copy_into("packaging/mailda-admin.8", &prefix.join("share/man/man8"))?)?;

    copy_into("packaging/mailda.env", &prefix.join("share/mailda"))?;
    for manual in ["README.md", "CHANGELOG.md", "docs"] {
        copy_into(manual, &prefix.join(DOCS))?;
    }
    Ok(())
}

/// The Debian packages, with their versions, of the shared libraries that `program` needs.
fn library_packages(staging: &Path, program: &Path) -> Result<String> {
    // The tool runs only in a source package, though it needs nothing from this file.
    write(&staging.join("debian/control"), "")?;
    let line = output(Command::new("dpkg-shlibdeps").arg("-O").arg(program).current_dir(staging))?;
    Ok(line.trim_start_matches("shlibs:Depends=").into())
}

fn kibibytes(folder: &Path) -> Result<String> {
    let line = output(Command::new("du").args(["--summarize", "--apparent-size", "-k"]).arg(folder))?;
    Ok(line.split('\t').take(1).collect())
}

fn last_commit(format: &str) -> Result<String> {
    output(Command::new("git").args(["log", "-1", &format!("--format={format}")]).current_dir(root()))
}

fn fill_in(template: &str, values: &[(&str, String)]) -> Result<String> {
    let text = fs::read_to_string(root().join(template))?;
    Ok(values.iter().fold(text, |text, (name, value)| text.replace(name, value.trim())))
}

/// Copies a file or a folder of the repository into `folder`, and gives the path of the copy.
fn copy_into(source: &str, folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    output(Command::new("cp").arg("--recursive").arg(root().join(source)).arg(folder))?;
    Ok(folder.join(Path::new(source).file_name().unwrap_or_default()))
}

fn write(file: &Path, text: &str) -> Result {
    fs::create_dir_all(file.parent().ok_or("a file needs a folder")?)?;
    Ok(fs::write(file, text)?)
}

fn compress(file: &Path) -> Result {
    output(Command::new("gzip").args(["--best", "--no-name"]).arg(file)).map(drop)
}

/// Makes the modes independent of the builder's umask.
fn normalize_modes(folder: &Path) -> Result {
    output(Command::new("chmod").args(["--recursive", "u=rwX,go=rX"]).arg(folder)).map(drop)
}

/// Runs a program, and gives what it printed.
fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let advice = "docs/installing.md lists what is needed";
    let ran = command.stderr(Stdio::inherit()).output().map_err(|error| format!("{name}: {error}; {advice}"))?;
    if ran.status.success() { Ok(String::from_utf8(ran.stdout)?) } else { Err(format!("{name} failed").into()) }
}
