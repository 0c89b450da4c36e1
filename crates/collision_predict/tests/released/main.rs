//! Data that users saved with a released version must still load. The sample files in this folder were written by released
//! versions: add lines to them, but never edit a line.

mod reflected;

use std::collections::BTreeSet;

use bevy_reflect::TypePath;
use collision_predict::prelude::*;

#[test]
fn type_paths_stay_as_they_were_released() {
    macro_rules! paths {
        ($($kind:ty),* $(,)?) => { BTreeSet::from([$(<$kind>::type_path()),*]) };
    }
    let paths = paths![
        Approach,
        BlockedArc,
        Body,
        BoundingCircle2d,
        BoundingSphere3d,
        DodgeLimits,
        EstimateVelocity,
        ForecastError,
        ForecastHit,
        Impact,
        Intercept,
        LookAhead,
        NearMissMargin,
        NearMissPassed,
        PredictedCollision,
        PredictedNearMiss,
        PredictionLayers,
        PredictionSettings,
        Predictions,
        Threat,
        ThreatEndReason,
        ThreatEnded,
        ThreatStarted,
        Threats,
        Touching,
        Velocity2d,
        Velocity3d,
        WorkedSolution,
    ];
    let released = include_str!("type_paths.txt").lines().collect();
    assert_eq!(paths, released);
    assert_eq!(
        [
            PredictionKey::type_path(),
            PredictionPlane::type_path(),
            NoCourse::type_path(),
            Predictions3d::type_path()
        ],
        [
            "collision_predict::components::PredictionKey",
            "collision_predict::settings::plane::PredictionPlane",
            "collision_predict::geometry::worked_solution::NoCourse",
            "collision_predict::predictions::Predictions<glam::Vec3>"
        ]
    );
    let curves = paths![
        Acceleration2d,
        Acceleration3d,
        Attracted,
        Attractor,
        ExpiresIn,
        Ignores,
        LinearDrag,
        PathEnd,
        PlannedPath,
        Spin2d,
        Spin3d,
        StopsAtImpact,
        StopsNothing,
    ];
    assert_eq!(
        curves,
        include_str!("type_paths_of_curves.txt").lines().collect()
    );
    assert_eq!(
        [
            GroundClearance::type_path(),
            MovedExternally::type_path(),
            Precession::type_path(),
            SpinPivot::type_path()
        ],
        [
            "GroundClearance",
            "MovedExternally",
            "Precession",
            "SpinPivot"
        ]
        .map(|name| format!("collision_predict::motion::components::{name}"))
    );
    assert_eq!(
        [ImpactOccurred::type_path(), ReportsImpacts::type_path()],
        ["ImpactOccurred", "ReportsImpacts"]
            .map(|name| format!("collision_predict::impacts::{name}"))
    );
    assert_eq!(
        Steering2d::type_path(),
        "collision_predict::steering::component::Steering<glam::Vec2>"
    );
    assert_eq!(
        [BoundingShape2d::type_path(), BoundingShape3d::type_path()],
        [
            "collision_predict::shapes::components::BoundingShape2d",
            "collision_predict::shapes::components::BoundingShape3d"
        ]
    );
    #[cfg(feature = "gizmos")]
    assert_eq!(
        PredictionGizmos::type_path(),
        "collision_predict::gizmos::PredictionGizmos"
    );
}

#[cfg(feature = "serde")]
mod saved {
    use core::fmt::Debug;

    use bevy_ecs::entity::Entity;
    use bevy_math::{Vec2, Vec3, vec2, vec3};
    use collision_predict::prelude::*;
    use serde::{Serialize, de::DeserializeOwned};
    use serde_json::Value;

    fn unit(position: [f32; 2], velocity: [f32; 2]) -> Body {
        Body::new(position.into(), velocity.into(), 1.0)
    }

    /// Compares by `Debug`, which every type has, and which shows private fields too.
    #[track_caller]
    fn assert_same<T: Debug>(loaded: &T, expected: &T) {
        assert_eq!(format!("{loaded:?}"), format!("{expected:?}"));
    }

    #[track_caller]
    fn round_trip<T: Serialize + DeserializeOwned + Debug>(value: T) {
        let text = serde_json::to_string(&value).unwrap();
        assert_same(&serde_json::from_str(&text).unwrap(), &value);
    }

    /// The released samples that have not been checked yet.
    struct Samples(Vec<Value>);

    impl Samples {
        #[track_caller]
        fn check<T: Serialize + DeserializeOwned + Debug>(&mut self, name: &str, expected: T) {
            let index = self.0.iter().position(|sample| sample["type"] == name);
            let sample = self.0.remove(index.unwrap())["value"].take();
            assert_same(&serde_json::from_value(sample).unwrap(), &expected);
            round_trip(expected);
        }
    }

    fn entities() -> [Entity; 2] {
        [3, 7].map(|index| Entity::from_raw_u32(index).unwrap())
    }

    #[test]
    fn released_values_load_as_they_were_saved() {
        let lines = include_str!("serde_samples.jsonl").lines();
        let mut samples = Samples(lines.map(|line| line.parse().unwrap()).collect());
        let [a, b] = entities();
        let impact = Impact::new(4.0, 6.0, vec2(41.0, 0.0), Vec2::X, 10.0);
        let hit = PredictedCollision::new(a, b, impact, Approach::new(5.0, 0.0, -10.0));
        let miss = PredictedNearMiss::new(a, b, Approach::new(1.0, 12.0, 2.0));
        let threat = Threat::new(b, a, 4.0, -10.0, 10.0);

        samples.check("Body", unit([0.0, 0.0], [10.0, 0.0]));
        samples.check("BoundingCircle2d", BoundingCircle2d::new(2.0));
        samples.check("BoundingSphere3d", BoundingSphere3d::new(2.0));
        samples.check("Velocity2d", Velocity2d(Vec2::X));
        samples.check("Velocity3d", Velocity3d(Vec3::Z));
        samples.check("PredictionLayers", PredictionLayers::new(2, 5));
        samples.check("LookAhead", LookAhead(1.5));
        samples.check("NearMissMargin", NearMissMargin(3.0));
        samples.check("EstimateVelocity", EstimateVelocity::per_tick());
        let settings = PredictionSettings::default().with_touching(Touching::Misses);
        samples.check("PredictionSettings", settings);
        let limits = DodgeLimits::new(9.0).with_margin(1.0).with_max_change(2.0);
        samples.check("DodgeLimits", limits);
        samples.check(
            "Predictions",
            Predictions::new([hit]).with_near_misses([miss]),
        );
        samples.check("Threats", Threats::new([threat]).with_hold(0.25));
        samples.check("ThreatStarted", ThreatStarted::new(a, threat));
        samples.check("ThreatEnded", ThreatEnded::new(a, b, ThreatEndReason::Gone));
        samples.check("NearMissPassed", NearMissPassed::new(a, b, 2.0));
        samples.check("ForecastHit", ForecastHit::new(b, Some(a), impact));
        samples.check("Intercept", Intercept::new(1.25, Vec2::X, vec2(50.0, 0.0)));
        samples.check("BlockedArc", BlockedArc::new(1.0, 0.5));
        assert_eq!(samples.0, [] as [Value; 0]);
    }

    /// Whether `saved` has all that a `sample` has. A later release may save more fields.
    fn holds(saved: &Value, sample: &Value) -> bool {
        match sample.as_object() {
            Some(fields) => fields
                .iter()
                .all(|(name, field)| saved.get(name).is_some_and(|saved| holds(saved, field))),
            None => saved == sample,
        }
    }

    #[test]
    fn released_motions_shapes_and_rules_load_whole() {
        for line in include_str!("serde_samples_of_d08f07d.jsonl").lines() {
            let sample: Value = line.parse().unwrap();
            macro_rules! saved_again {
                ($($kind:ident),*) => {
                    match sample["type"].as_str().unwrap() {
                        $(stringify!($kind) => {
                            assert_eq!(sample["path"], <$kind as bevy_reflect::TypePath>::type_path());
                            serde_json::to_string(&serde_json::from_value::<$kind>(sample["value"].clone()).unwrap()).unwrap()
                        })*
                        other => panic!("no type is named {other}"),
                    }
                };
            }
            let saved = saved_again!(
                Acceleration2d,
                Acceleration3d,
                Attracted,
                Attractor,
                BoundingShape2d,
                BoundingShape3d,
                DodgeLimits,
                ExpiresIn,
                GroundClearance,
                Ignores,
                LinearDrag,
                MovedExternally,
                PlannedPath2d,
                PlannedPath3d,
                Precession,
                PredictionKey,
                PredictionSettings,
                Spin2d,
                Spin3d,
                SpinPivot,
                Steering2d,
                StopsAtImpact,
                StopsNothing
            );
            assert!(
                holds(&saved.parse().unwrap(), &sample["value"]),
                "{saved} for {line}"
            );
        }
    }

    fn bytes(value: impl Serialize) -> Vec<u8> {
        postcard::to_allocvec(&value).unwrap()
    }

    /// Checks that `saved` loads as `expected` in postcard, a format that has no field names. A second value follows it in the
    /// bytes, and must load intact.
    #[track_caller]
    fn assert_loads<T: DeserializeOwned + Debug>(saved: impl Serialize, expected: &T) {
        let loaded: (T, u8) = postcard::from_bytes(&bytes((saved, 7_u8))).unwrap();
        assert_same(&(&loaded.0, loaded.1), &(expected, 7));
    }

    /// In a format with no field names, a struct is its fields in order, and an enum starts with the index of its variant.
    #[test]
    fn binary_forms_that_had_no_version_load() {
        let [a, b] = entities();
        let limits = DodgeLimits::new(9.0).with_margin(1.0).with_max_change(2.0);
        assert_loads([9_f32, 1.0, 2.0], &limits);
        assert_loads(
            [f32::from_bits(0x7fc0_d0d6), 1.0, 2.0, 3.0, 9.0],
            &limits.with_horizon(3.0),
        );

        let (goal, answer) = (vec2(3.0, 4.0), (Vec2::ZERO, false, false));
        assert_loads(
            ([9_f32, 1.0, 2.0], 5_f32, (1_u8, goal), answer),
            &Steering::new(limits).with_priority(5.0).with_goal(goal),
        );

        assert_loads(
            (b, a, 4_f32, -10_f32, 10_f32),
            &Threat::new(b, a, 4.0, -10.0, 10.0),
        );

        let settings = PredictionSettings::default().with_touching(Touching::Misses);
        assert_loads((5_f32, 1_u8, 1_000_000_usize), &settings);
        let on_the_ground = settings.with_plane(PredictionPlane::Xz);
        assert_loads((5_f32, 3_u8, 1_000_000_usize), &on_the_ground);
        let with_curves = on_the_ground
            .with_integration_step(0.01)
            .with_curve_horizon(9.0);
        assert_loads(
            (5_f32, [4_u8, 1, 1], [0.01_f32, 9.0], 1_000_000_usize),
            &with_curves,
        );

        let unnamed: ForecastError = postcard::from_bytes(&[1]).unwrap();
        assert_eq!(
            serde_json::to_string(&unnamed).unwrap(),
            r#""InvalidInput""#
        );
        round_trip(unnamed);
    }

    #[test]
    fn binary_forms_of_each_version_load_and_a_later_version_is_refused() {
        #[track_caller]
        fn check<T: Serialize + DeserializeOwned + Debug>(saved: impl Serialize + Copy, value: T) {
            assert_loads(saved, &value);
            round_trip(value);
        }
        let [a, b] = entities();
        let version = f32::from_bits(0x7fc0_d101);
        let limits = DodgeLimits::new(9.0).with_margin(1.0).with_max_change(2.0);
        check((version, [9_f32, 1.0, 2.0], None::<f32>), limits);
        check(
            (version, [9_f32, 1.0, 2.0], Some(3_f32)),
            limits.with_horizon(3.0),
        );

        let threat =
            Threat::new(b, a, 4.0, -10.0, 10.0).with_contact(vec3(31.0, 0.0, 0.0), Vec3::X);
        check(
            (
                1_u64 << 32,
                b,
                a,
                [4_f32, -10.0, 10.0],
                vec3(31.0, 0.0, 0.0),
                Vec3::X,
            ),
            threat,
        );

        let settings = PredictionSettings::default()
            .with_plane(PredictionPlane::Xz)
            .with_curve_horizon(9.0);
        check(
            (version, 5_f32, 0_u8, 1_000_000_usize, 1_u8, [0_f32, 9.0]),
            settings,
        );

        // Version 2 of a threat and of the settings adds one field, and a collision gets its first version.
        let settings = PredictionSettings::default().with_max_contacts(7);
        let saved = (
            f32::from_bits(0x7fc0_d102),
            5_f32,
            0_u8,
            1_000_000_usize,
            0_u8,
            [0.0, f32::INFINITY],
            7_usize,
        );
        check(saved, settings.clone());
        // Version 3 of the settings adds the scope, and a list of threats gets its first version.
        let settings = settings.with_scope(PredictionScope::Watched);
        let saved = (
            f32::from_bits(0x7fc0_d103),
            saved.1,
            saved.2,
            saved.3,
            saved.4,
            saved.5,
            saved.6,
            1_u8,
        );
        check(saved, settings.clone());
        // Version 4 of the settings adds the wrap.
        let (settings, corners) = (
            settings.with_wrap(Vec3::NEG_ONE, Vec3::X),
            [Vec3::NEG_ONE, Vec3::X],
        );
        let saved = (
            f32::from_bits(0x7fc0_d104),
            saved.1,
            saved.2,
            saved.3,
            saved.4,
            saved.5,
            saved.6,
            saved.7,
            corners,
        );
        assert_eq!(bytes(saved), bytes(&settings));
        check(saved, settings);
        let (threats, saved) = (
            Threats::from_layers(0b110).with_hold(0.5),
            (version, 0.5_f32, 0_usize, !0b110_u32),
        );
        assert_eq!(bytes(saved), bytes(&threats));
        check(saved, threats);
        let mut threat = Threat::new(b, a, 4.0, -10.0, 10.0);
        threat.contacts_before = 3;
        let saved = (
            2_u64 << 32,
            b,
            a,
            [4_f32, -10.0, 10.0],
            [Vec3::ZERO; 2],
            3_u32,
        );
        assert_eq!(bytes(saved), bytes(threat));
        check(saved, threat);
        let (impact, approach) = (
            Impact::new(1.0, 2.0, Vec2::ONE, Vec2::X, 3.0),
            Approach::new(1.5, 2.0, -1.0),
        );
        check(
            (a, b, impact, approach),
            PredictedCollision::new(a, b, impact, approach),
        );
        check(
            (1_u64 << 32, a, b, impact, approach, 3_u32),
            PredictedCollision::new(a, b, impact, approach).with_contacts_before(3),
        );

        let later = bytes((f32::from_bits(0x7fc0_d102), [9_f32; 8]));
        assert!(postcard::from_bytes::<DodgeLimits>(&later).is_err());
    }

    #[test]
    fn shapes_keep_their_saved_form() {
        fn check<T: Serialize + DeserializeOwned>(shape: T, text: &str) {
            let saved: Value = serde_json::from_str(text).unwrap();
            assert_eq!(serde_json::to_value(shape).unwrap(), saved);
            assert_eq!(
                serde_json::to_value(serde_json::from_str::<T>(text).unwrap()).unwrap(),
                saved
            );
        }
        let notched = [[0.0, 0.0], [4.0, 0.0], [1.0, 1.0], [0.0, 4.0]].map(Vec2::from);
        let flat = [
            BoundingShape2d::capsule(Vec2::ZERO, Vec2::X, 0.5),
            BoundingShape2d::half_plane(Vec2::Y),
            BoundingShape2d::polyline(notched),
            BoundingShape2d::polygon(notched),
            BoundingShape2d::tiles(vec2(1.0, 2.0), [[-1, 3].into()]),
            BoundingShape2d::compound([(Vec2::X.into(), BoundingShape2d::default())]),
        ];
        let mut lines = include_str!("shape_samples.jsonl").lines();
        flat.into_iter()
            .for_each(|shape| check(shape, lines.next().unwrap()));
        check(
            BoundingShape3d::mesh(Vec3::AXES, [[0, 1, 2]]),
            lines.next().unwrap(),
        );

        let holed =
            BoundingShape2d::polygon_with_holes(notched, [notched.map(|point| point / 8.0 + 0.1)]);
        let loaded: BoundingShape2d =
            serde_json::from_value(serde_json::to_value(holed).unwrap()).unwrap();
        assert_eq!(loaded.pieces(), 8);

        let polygon =
            serde_json::from_str::<BoundingShape3d>(r#"{"core":{"Polygon":[]},"radius":0}"#);
        assert!(
            polygon
                .unwrap_err()
                .to_string()
                .contains("cannot be a polygon")
        );
    }

    #[test]
    fn what_is_endless_makes_the_round_trip() {
        let endless = f32::INFINITY;
        round_trip(DodgeLimits::new(9.0));
        round_trip((
            DodgeLimits::new(endless).with_horizon(endless),
            DodgeLimits::new(9.0).with_horizon(2.0),
            7,
        ));
        round_trip(
            Steering::new(DodgeLimits::new(9.0))
                .with_goal(Vec2::X)
                .with_priority(endless),
        );
        round_trip(Steering3d::default().with_preferred(Vec3::Z));
        round_trip(
            Steering3d::default()
                .on_ground(bevy_math::Dir3::Z)
                .holding_ground()
                .with_arrival_radius(2.0),
        );
        round_trip(PredictionSettings::default().with_horizon(endless));
        round_trip((LookAhead(endless), Threats::default().with_hold(endless)));
        round_trip(Impact::new(0.0, endless, Vec2::ZERO, Vec2::X, 0.0));
    }

    #[test]
    fn every_type_without_a_sample_makes_the_round_trip_too() {
        let [a, b] = entities();
        let impact = Impact::new(0.1, 0.7, vec3(1.0, -2.0, 3.3), Vec3::Z, -4.0);
        let approach = Approach::new(0.4, 1e-30, -1e30);
        let hit = PredictedCollision3d::new(a, b, impact, approach);
        round_trip((impact, approach, hit, Predictions3d::new([hit])));
        round_trip(PredictedNearMiss::new(a, b, approach));
        round_trip(Body::new(Vec3::ONE, Vec3::NEG_Y, 0.3));
        round_trip(ForecastHit::new(a, None, impact));
        round_trip(Intercept::new(2.0, Vec3::Y, Vec3::ONE));
        round_trip(EstimateVelocity::per_frame());
        round_trip(PredictionKey(u64::MAX));
        round_trip((ReportsImpacts, ImpactOccurred::new(a, b)));
        round_trip((
            Acceleration2d(Vec2::Y),
            Acceleration3d(Vec3::Z),
            LinearDrag(0.3),
            Spin2d(-1.0),
            Spin3d(Vec3::X),
            SpinPivot(Vec3::Y),
            Precession(Vec3::X),
            GroundClearance(Vec3::Z),
            MovedExternally,
        ));
        round_trip((
            Attractor::new(9.0, 2.0),
            Attracted,
            ExpiresIn::default(),
            Ignores(b),
            StopsAtImpact,
            StopsNothing,
        ));
        round_trip(PlannedPath::waypoints([Vec2::X, Vec2::Y], 2.0).then(PathEnd::Coast));
        let mut flown = PlannedPath::smooth([(1.0, Vec3::X, Vec3::Y)]);
        flown.advance(Vec3::ZERO, Vec3::ZERO, 0.25);
        round_trip((flown, PlannedPath::timed([(1.0, Vec2::X)])));
        round_trip(PredictionSettings::default().with_plane(PredictionPlane::Xz));
        round_trip([Touching::Collides, Touching::Misses]);
        round_trip([ThreatEndReason::Cleared, ThreatEndReason::Gone]);
        round_trip([NoCourse::NoRelativeVelocity, NoCourse::InvalidBody]);
        round_trip([
            ForecastError::NotABody(a),
            ForecastError::Invalid(ForecastArgument::Speed),
            ForecastError::NoSafeVelocity,
            ForecastError::TooCrowded,
            ForecastError::CutShort,
        ]);
        round_trip(worked_solution(
            unit([0.0, 0.0], [3.0, 4.0]),
            unit([10.0, 5.0], [0.0, 0.0]),
        ));
        #[cfg(feature = "gizmos")]
        round_trip(PredictionGizmos::default().with_ghosts(false).with_limit(7));
    }
}
