//! What a bridge adds to the frame of a shooter or of a crowd, and to a tick of 10,000 bodies: `cargo bench -p physics --bench cost`. Words after `--`
//! choose rows, as in `-- shooter avian3d`.

#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "it borrows the set-up of the tests"
)]
#![allow(clippy::duplicate_mod, reason = "one source serves four engine crates")]

#[path = "../../tests/bridges/flat.rs"]
mod flat;
#[path = "../../tests/bridges/solid.rs"]
mod solid;
#[path = "../../tests/bridges/thing.rs"]
mod thing;

#[path = "../../tests/bridges"]
mod avian2d {
    use ::avian2d as engine;

    use crate::flat as space;

    mod game;
    #[path = "avian.rs"]
    mod glue;
    #[path = "../../benches/cost/scenes.rs"]
    pub mod scenes;
}

#[path = "../../tests/bridges"]
mod avian3d {
    use ::avian3d as engine;

    use crate::solid as space;

    mod game;
    #[path = "avian.rs"]
    mod glue;
    #[path = "../../benches/cost/march.rs"]
    pub mod march;
    #[path = "../../benches/cost/scenes.rs"]
    pub mod scenes;
    #[path = "../../benches/cost/shooter.rs"]
    pub mod shooter;
}

#[path = "../../tests/bridges"]
mod rapier2d {
    use ::bevy_rapier2d as engine;

    use crate::flat as space;

    mod game;
    #[path = "rapier.rs"]
    mod glue;
    #[path = "../../benches/cost/scenes.rs"]
    pub mod scenes;
}

#[path = "../../tests/bridges"]
mod rapier3d {
    use ::bevy_rapier3d as engine;

    use crate::solid as space;

    mod game;
    #[path = "rapier.rs"]
    mod glue;
    #[path = "../../benches/cost/march.rs"]
    pub mod march;
    #[path = "../../benches/cost/scenes.rs"]
    pub mod scenes;
    #[path = "../../benches/cost/shooter.rs"]
    pub mod shooter;
}

/// Whether a row's `name` has all the words that follow `--` in the command.
fn is_wanted(name: &str) -> bool {
    std::env::args()
        .skip(1)
        .all(|word| word.starts_with('-') || name.split(' ').any(|own| own == word))
}

fn main() {
    println!("{}", avian3d::shooter::HEADER);
    avian3d::shooter::measure("avian3d");
    rapier3d::shooter::measure("rapier3d");
    println!("\n{}", avian3d::march::HEADER);
    avian3d::march::measure("avian3d");
    rapier3d::march::measure("rapier3d");
    println!("\n{}", avian2d::scenes::HEADER);
    avian2d::scenes::measure("avian2d");
    avian3d::scenes::measure("avian3d");
    rapier2d::scenes::measure("rapier2d");
    rapier3d::scenes::measure("rapier3d");
}
