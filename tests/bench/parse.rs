//! The floor of any scan: reads the files named on standard input, and parses each with tree-sitter.

use rayon::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::io::Result<()> {
    let paths = std::io::read_to_string(std::io::stdin())?;
    let paths: Vec<_> = paths.split_terminator('\0').collect();
    paths.par_iter().with_max_len(1).try_for_each(|path| {
        if let Some(dialect) =
            noticer_languages::dialect_of(path).filter(|dialect| dialect.language.is_code())
        {
            let mut parser = tree_sitter::Parser::new();
            parser
                .set_language(dialect.grammar())
                .expect("the grammars are built for this tree-sitter");
            parser.parse(std::fs::read(path)?, None);
        }
        Ok(())
    })
}
