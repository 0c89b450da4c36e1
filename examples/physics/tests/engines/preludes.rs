//! Checks that our prelude does not clash with the engines' preludes. A name that two glob imports share is an error only where
//! it is used, so these tests use every name.

macro_rules! assert_ours {
    ($($kind:ty),* $(,)?) => {
        $(assert!(std::any::type_name::<$kind>().starts_with("collision_predict"));)*
    };
}

macro_rules! name_everything_beside {
    ($engine:ident) => {
        use bevy::prelude::*;
        use collision_predict::prelude::*;
        use $engine::prelude::*;

        assert_ours!(
            Acceleration2d,
            Acceleration3d,
            Approach,
            Attracted,
            Attractor,
            BlockedArc,
            Body,
            BoundingCircle2d,
            BoundingShape2d,
            BoundingShape3d,
            BoundingSphere3d,
            CollisionPredictPlugin,
            DodgeLimits,
            EstimateVelocity,
            ExpiresIn,
            Forecast,
            Forecast3d,
            ForecastError,
            ForecastHit,
            GroundClearance,
            Ignores,
            Impact,
            ImpactOccurred,
            Intercept,
            LinearDrag,
            LookAhead,
            MoveBodiesPlugin,
            MovedExternally,
            NearMissMargin,
            NearMissPassed,
            ReportsImpacts,
            NoCourse,
            PathEnd,
            PlannedPath,
            PlannedPath2d,
            PlannedPath3d,
            Precession,
            PredictedCollision,
            PredictedCollision3d,
            PredictedNearMiss,
            PredictedPath,
            PredictionDiagnostics,
            PredictionKey,
            PredictionLayers,
            PredictionPlane,
            PredictionSettings,
            PredictionSnapshot,
            PredictionSystems,
            Predictions,
            Predictions3d,
            Probe,
            Spin2d,
            Spin3d,
            SpinPivot,
            Steering,
            Steering2d,
            Steering3d, SteeringStatus,
            StopsAtImpact,
            StopsNothing,
            Threat,
            ThreatEndReason,
            ThreatEnded,
            ThreatStarted,
            Threats,
            Touching,
            Velocity2d,
            Velocity3d,
            VelocityFrom<RigidBody, Vec2>,
            WorkedSolution,
        );
        fn point<V: PredictionVector>(position: V) -> Body<V> {
            Body::new(position, V::default(), 0.0)
        }
        let (ship, moon) = (Body::new(Vec2::ZERO, Vec2::X, 1.0), point(Vec2::X * 3.0));
        assert_eq!(closest_approach(ship, moon).time, 3.0);
        assert!(first_impact(ship, moon, 5.0).is_some());
        assert!(intercept(ship, moon, 5.0).is_some());
        assert_eq!(intercept_ballistic(ship, moon, 5.0, Vec2::NEG_Y).count(), 2);
        assert!(worked_solution(ship, moon).is_ok());
    };
}

#[test]
fn no_name_clashes_with_bevy_or_avian() {
    name_everything_beside!(avian2d);
}

#[test]
fn no_name_clashes_with_bevy_or_rapier() {
    name_everything_beside!(bevy_rapier2d);
}
