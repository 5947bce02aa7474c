//! `reachmap rendezvous`.

use crate::Answer;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Answer> {
    anyhow::bail!("not built yet")
}
