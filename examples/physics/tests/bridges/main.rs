//! The bridges against the real engines, with their default settings. The same tests run for each engine and dimension.

#![allow(clippy::duplicate_mod, reason = "one source serves four engine crates")]

mod flat;
mod set_up;
mod solid;
mod thing;

#[path = "."]
mod avian2d {
    use ::avian2d as engine;

    use crate::flat as space;

    mod avian_only;
    mod changes;
    mod characters;
    mod colliders;
    mod come_true;
    mod fittings;
    mod game;
    mod games;
    #[path = "avian.rs"]
    mod glue;
    mod ground;
    mod impacts;
    mod joints;
    mod motion;
    mod one_way;
    mod steering;
    mod watching;
}

#[path = "."]
mod avian3d {
    use ::avian3d as engine;

    use crate::solid as space;

    mod avian_only;
    mod changes;
    mod characters;
    mod colliders;
    mod come_true;
    mod fittings;
    mod game;
    mod games;
    #[path = "avian.rs"]
    mod glue;
    mod ground;
    mod impacts;
    mod joints;
    mod motion;
    mod one_way;
    mod steering;
    mod watching;
}

#[path = "."]
mod rapier2d {
    use ::bevy_rapier2d as engine;

    use crate::flat as space;

    mod changes;
    mod characters;
    mod colliders;
    mod come_true;
    mod fittings;
    mod game;
    mod games;
    #[path = "rapier.rs"]
    mod glue;
    mod ground;
    mod impacts;
    mod joints;
    mod motion;
    mod one_way;
    mod rapier_only;
    mod steering;
    mod watching;
}

#[path = "."]
mod rapier3d {
    use ::bevy_rapier3d as engine;

    use crate::solid as space;

    mod changes;
    mod characters;
    mod colliders;
    mod come_true;
    mod fittings;
    mod game;
    mod games;
    #[path = "rapier.rs"]
    mod glue;
    mod ground;
    mod impacts;
    mod joints;
    mod motion;
    mod one_way;
    mod rapier_only;
    mod steering;
    mod watching;
}
