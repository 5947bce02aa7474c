//! `reachmap studies`.

use super::Answer;
use super::print::{Origin, OutputFlags};
use polars::df;
use reachmap_analysis::study::Study;
use std::io::{self, Write};

/// List the built-in studies, or one study's rule sets
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reachmap studies
  reachmap studies four-fours                     its rule sets
  reachmap studies year --toml > birthday.toml    its file, to start your own from")]
pub struct StudiesArgs {
    /// A built-in name or the path of a study file
    study: Option<String>,
    /// Print the built-in study's file
    #[arg(long, requires = "study", conflicts_with_all = ["format", "output"])]
    toml: bool,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: StudiesArgs) -> anyhow::Result<Answer> {
    let frame = match &args.study {
        Some(name) if args.toml => {
            io::stdout().write_all(Study::built_in_text(name)?.as_bytes())?;
            return Ok(Answer::Yes);
        }
        Some(name) => {
            let study = Study::load(name)?;
            study.selected()?;
            df!(
                "set" => study.sets.iter().map(|set| &set.name[..]).collect::<Vec<_>>(),
                "on_request" => study.sets.iter().map(|set| set.on_request).collect::<Vec<_>>(),
                "rules" => study.sets.iter().map(|set| set.describe()).collect::<Vec<_>>(),
            )?
        }
        None => {
            let studies = Study::built_in()?;
            df!(
                "study" => studies.iter().map(|study| &study.name[..]).collect::<Vec<_>>(),
                "on_request" => studies.iter().map(|study| study.on_request).collect::<Vec<_>>(),
                "title" => studies.iter().map(|study| &study.title[..]).collect::<Vec<_>>(),
            )?
        }
    };
    args.output.print(&frame, &Origin::new(""))?;
    Ok(Answer::Yes)
}
