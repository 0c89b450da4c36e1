//! What a game saves through reflection loads again, with or without the `serde` feature.

use bevy_math::Vec2;
use bevy_reflect::{
    FromReflect, GetTypeRegistration, Reflect, TypePath, TypeRegistry,
    serde::{TypedReflectDeserializer, TypedReflectSerializer},
};
use collision_predict::prelude::*;
use serde::de::DeserializeSeed;

fn load<T: FromReflect + GetTypeRegistration + TypePath>(text: &str) -> T {
    let mut registry = TypeRegistry::new();
    registry.register::<T>();
    let loaded = TypedReflectDeserializer::of::<T>(&registry)
        .deserialize(&mut serde_json::Deserializer::from_str(text));
    T::from_reflect(&*loaded.unwrap()).unwrap()
}

fn save<T: Reflect + GetTypeRegistration>(value: &T) -> String {
    let mut registry = TypeRegistry::new();
    registry.register::<T>();
    serde_json::to_string(&TypedReflectSerializer::new(value, &registry)).unwrap()
}

fn again<T: FromReflect + GetTypeRegistration + TypePath>(value: &T) -> T {
    load(&save(value))
}

#[test]
fn what_is_endless_goes_through_reflection_and_json() {
    macro_rules! round_trip {
        ($($value:expr),*) => {$({
            let value = $value;
            assert_eq!(again(&value), value);
        })*};
    }
    let endless = f32::INFINITY;
    let impact = Impact::new(0.0, endless, Vec2::ZERO, Vec2::X, 0.0);
    let approach = Approach::new(endless, 0.0, 0.0);
    round_trip!(impact, approach);
    // Bevy can save an entity only with its own `serialize` feature, which our `serde` feature turns on.
    #[cfg(feature = "serde")]
    {
        let entity = bevy_ecs::entity::Entity::PLACEHOLDER;
        round_trip!(PredictedCollision::new(entity, entity, impact, approach));
    }
    round_trip!(
        Steering2d::default(),
        Steering3d::default().with_priority(endless),
        Steering3d::default()
            .on_ground(bevy_math::Dir3::Z)
            .holding_ground()
            .with_arrival_radius(2.0),
        ExpiresIn::default(),
        LookAhead(endless)
    );
    round_trip!(
        DodgeLimits::new(endless).with_horizon(endless),
        DodgeLimits::new(1.0).with_horizon(2.0)
    );
    round_trip!(
        PredictionSettings::default(),
        Threats::default().with_hold(endless),
        NearMissMargin(endless)
    );
    assert_eq!(
        load::<DodgeLimits>(r#"{"max_speed":9.0,"margin":0.0,"max_change":null,"horizon":null}"#),
        DodgeLimits::new(9.0)
    );
    let floor = BoundingShape2d::polyline([Vec2::ZERO, Vec2::X, Vec2::ONE]);
    assert_eq!(format!("{:?}", again(&floor)), format!("{floor:?}"));
    let plan = r#"{"pace":{"Speed":2.0},"points":[{"time":0.0,"position":[1.0,0.0],"velocity":[0.0,0.0]}],"elapsed":0.0,"end":"Stop"}"#;
    assert_eq!(
        (load(plan), plan.into()),
        (
            PlannedPath::waypoints([Vec2::X], 2.0),
            save(&PlannedPath::waypoints([Vec2::X], 2.0))
        )
    );
}
