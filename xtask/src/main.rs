//! Writes an edition's files into a folder. Run it in the project's root.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use xtask::Project;

const USAGE: &str = "usage: xtask extension|updates|portable FOLDER";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [what, folder] => write(what, Path::new(folder)),
        _ => Err(io::Error::other(USAGE)),
    };
    if let Err(error) = &outcome {
        eprintln!("xtask: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn write(what: &str, folder: &Path) -> io::Result<()> {
    let project = Project::open(".")?;
    let files = match what {
        "extension" => [project.install_files()?, project.update_files()?].concat(),
        "updates" => project.update_files()?,
        "portable" => project.portable_files()?,
        _ => return Err(io::Error::other(USAGE)),
    };
    fs::create_dir_all(folder)?;
    files.iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))
}
