//! What a bridge adds to a tick of 10,000 bodies, beside the engine's own step: `cargo bench -p physics`.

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
    #[path = "../../benches/cost/scenes.rs"]
    pub mod scenes;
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
    #[path = "../../benches/cost/scenes.rs"]
    pub mod scenes;
}

fn main() {
    println!(
        "| Engine | Bodies | Its step | The bridge | Share | Predicting | Collisions |\n|---|---|--:|--:|--:|--:|--:|"
    );
    avian2d::scenes::measure("avian2d");
    avian3d::scenes::measure("avian3d");
    rapier2d::scenes::measure("rapier2d");
    rapier3d::scenes::measure("rapier3d");
}
