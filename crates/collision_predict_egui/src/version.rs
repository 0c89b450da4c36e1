//! What differs between the versions of Bevy.

pub(crate) use names::*;

#[cfg(not(bevy_0_20))]
mod names {
    use bevy_ecs::prelude::*;
    pub use bevy_math::{Ray3d, primitives::InfinitePlane3d};
    use bevy_picking::events::{self, Pointer};

    /// The version of bevy_egui that the inspector is built on.
    pub const BEVY_EGUI: &str = "0.42";

    pub type OnAdd<'w, 't, C> = On<'w, 't, Add, C>;
    pub type PointerClick = Pointer<events::Click>;
    pub type PointerDrag = Pointer<events::Drag>;
    pub type PointerDragEnd = Pointer<events::DragEnd>;
    pub type PointerDragStart = Pointer<events::DragStart>;
    pub type PointerMove = Pointer<events::Move>;
    pub type PointerPress = Pointer<events::Press>;
    pub type PointerRelease = Pointer<events::Release>;
    pub type PointerScroll = Pointer<events::Scroll>;
}

#[cfg(bevy_0_20)]
mod names {
    use bevy_ecs::prelude::*;
    pub use bevy_picking::events::{
        PointerClick, PointerDrag, PointerDragEnd, PointerDragStart, PointerMove, PointerPress,
        PointerRelease, PointerScroll,
    };
    pub use bevy_shape::{InfinitePlane3d, Ray3d};

    pub const BEVY_EGUI: &str = "0.43";

    pub type OnAdd<'w, 't, C> = On<'w, 't, Add<C>>;
}
