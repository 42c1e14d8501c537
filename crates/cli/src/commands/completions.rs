//! `sensemill completions`.

use clap::CommandFactory;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sensemill completions bash > ~/.local/share/bash-completion/completions/sensemill"
)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "sensemill", &mut script);
        Ok(crate::output::write(&script)?)
    }
}
