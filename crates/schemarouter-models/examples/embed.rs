//! Prints the vector of each line of standard input: `embed MODEL < sentences.txt`, where MODEL is
//! `default`, `multilingual` or a name on the Hugging Face hub.
#![expect(clippy::print_stdout, reason = "an example")]

use schemarouter_core::Host;
use schemarouter_models::{Hub, LocalModel};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::args().nth(1).unwrap_or("default".to_owned());
    let ((name, files), folder) = (
        Hub::new(Host::default())?.fetch(&name).await?,
        tempfile::tempdir()?,
    );
    let model = LocalModel::install(&name, &files, folder.path())?;
    for vector in model.encode(&std::io::stdin().lines().collect::<Result<Vec<_>, _>>()?)? {
        println!("{vector:?}");
    }
    Ok(())
}
