//! Casts, what-ifs and intercepts.

use crate::support::{chaos::Chaos, scenes::*, *};

fn soonest_first<V: Space>(mut hits: Vec<ForecastHit<V>>) -> Vec<ForecastHit<V>> {
    hits.sort_by_key(|hit| {
        (
            hit.impact.time.to_bits(),
            hit.other.index_u32(),
            hit.own.map(Entity::index_u32),
        )
    });
    hits
}

fn check_against_every_body<V: Space>(seed: u64, events: f32) {
    let (mut chaos, mut rng, mut total) = (
        Chaos::<V>::new(seed, 250, 1.0),
        Rng::with_seed(seed + 99),
        0,
    );
    for tick in 0..400 {
        chaos.step(events);
        chaos.game.run(1);
        let (bodies, touching) = (chaos.resolved(), chaos.game.settings().touching);
        let (body, horizon) = (
            ordinary::<V>(&mut rng),
            [0.0, 1.0, 30.0, f32::INFINITY][tick % 4],
        );
        // The crowd thins out as it flies, so many probes are wide.
        let body = Body {
            radius: any_size(&mut rng, 1.0, 100.0),
            ..body
        };
        let hits = |own: Resolved<V>, id: Option<Entity>, horizon: &dyn Fn(f32) -> f32| -> Vec<_> {
            let others = bodies.iter().filter(|other| own.pairs_with(other));
            others
                .filter_map(|other| {
                    Some(ForecastHit::new(
                        other.entity,
                        id,
                        touching.first_impact(own.body, other.body, horizon(other.horizon))?,
                    ))
                })
                .collect()
        };

        let layers = PredictionLayers::new(1, rng.u32(1..4));
        let probe = Resolved {
            entity: Entity::PLACEHOLDER,
            body,
            horizon,
            layers,
            craft: Some(Entity::PLACEHOLDER),
        };
        let expected = soonest_first(hits(probe, None, &|_| horizon));
        assert_same(
            &chaos
                .game
                .ask(|forecast| forecast.cast(body, horizon, layers))
                .unwrap(),
            &expected,
            "cast",
        );
        total += expected.len();

        let Some(asker) = rng.choice(&bodies).filter(|asker| asker.craft.is_some()) else {
            continue;
        };
        let parts = bodies.iter().filter(|part| part.craft == asker.craft);
        let expected = parts.flat_map(|part| {
            let turned = Resolved {
                body: Body {
                    velocity: body.velocity,
                    ..part.body
                },
                ..*part
            };
            hits(turned, Some(part.entity), &|other| other.max(part.horizon))
        });
        let actual = chaos
            .game
            .ask(|forecast| forecast.what_if(asker.entity, body.velocity))
            .unwrap();
        assert_same(&actual, &soonest_first(expected.collect()), "what_if");
    }
    assert!(total > 100, "only {total} hits");
}

#[test]
fn questions_see_every_body_whatever_is_cached() {
    for (seed, events) in [(0, 0.1), (1, 4.0), (2, 80.0)] {
        check_against_every_body::<Vec2>(seed, events);
        check_against_every_body::<Vec3>(seed, events);
    }
}

#[test]
fn scenery_and_shapeless_crafts_can_ask() {
    let mut game = Game::new(5.0);
    let [crate_, wall] = [0.0, 12.0].map(|x| game.spawn(rock(x, 0.0)));
    let craft = game.spawn((at(0.0, 9.0), Velocity2d::default()));
    let [_, low] = [0.0, -4.0].map(|y| game.spawn((rock(0.0, y), ChildOf(craft))));
    game.tick();
    game.ask(|forecast: &Forecast| {
        let summary = |hits: Vec<ForecastHit>| -> Vec<_> {
            hits.iter()
                .map(|hit| (hit.other, hit.own, hit.impact.time))
                .collect()
        };
        assert_eq!(
            summary(forecast.what_if(crate_, Vec2::X * 5.0).unwrap()),
            [(wall, Some(crate_), 2.0)]
        );
        assert_eq!(
            summary(forecast.what_if(craft, -Vec2::Y).unwrap()),
            [(crate_, Some(low), 3.0)]
        );
        assert_eq!(
            forecast.between(crate_, wall),
            Ok(Approach::new(0.0, 12.0, 10.0))
        );
        assert_eq!(
            forecast.between(craft, crate_),
            Ok(Approach::new(0.0, 5.0, 3.0))
        );
        assert_eq!(forecast.body(low), Ok(unit([0.0, 5.0], [0.0, 0.0])));
    });
}

#[test]
fn a_question_that_cannot_be_answered_is_an_error() {
    const NAN: f32 = f32::NAN;
    let mut game = Game::new(5.0);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    let strangers = [
        game.spawn(at(0.0, 0.0)),
        game.spawn(rock(NAN, 0.0)),
        game.spawn((rock(0.0, 0.0), Disabled)),
        game.spawn(Velocity2d::default()),
        Entity::PLACEHOLDER,
    ];
    game.tick();
    game.ask(|forecast: &Forecast| {
        let (limits, layers, body) = (
            DodgeLimits::new(1.0),
            PredictionLayers::default(),
            unit([0.0, 0.0], [0.0, 0.0]),
        );
        for entity in strangers {
            let errors = [
                forecast.what_if(entity, Vec2::X).err(),
                forecast.between(ship, entity).err(),
                forecast.between(entity, ship).err(),
                forecast.body(entity).err(),
                forecast.blocked_headings(entity, 1.0).err(),
                forecast.dodge(entity, Vec2::X, limits).err(),
            ];
            assert_eq!(errors, [Some(ForecastError::NotABody(entity)); 6]);
        }
        for bad in [NAN, -1.0] {
            let errors = [
                forecast.cast(body, bad, layers).err(),
                forecast
                    .cast(
                        Body {
                            radius: bad,
                            ..body
                        },
                        1.0,
                        layers,
                    )
                    .err(),
                forecast.what_if(ship, Vec2::NAN).err(),
                forecast.blocked_headings(ship, bad).err(),
                forecast.dodge(ship, Vec2::INFINITY, limits).err(),
                forecast.dodge(ship, Vec2::X, DodgeLimits::new(bad)).err(),
                forecast.dodge(ship, Vec2::X, limits.with_margin(bad)).err(),
                forecast
                    .dodge(ship, Vec2::X, limits.with_max_change(bad))
                    .err(),
            ];
            assert!(
                errors
                    .iter()
                    .all(|error| matches!(error, Some(ForecastError::Invalid(_)))),
                "{errors:?}"
            );
        }
    });
}

#[test]
fn a_forecast_shares_a_system_with_mutable_components() {
    let mut game = Game::new(5.0);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    game.spawn(rock(4.0, 0.0));
    game.0.add_systems(
        FixedUpdate,
        |forecast: Forecast, mut ships: Query<(Entity, &mut Transform, &mut Velocity2d)>| {
            for (ship, _, mut velocity) in &mut ships {
                velocity.0 = forecast
                    .dodge(ship, Vec2::X, DodgeLimits::new(1.0))
                    .unwrap_or(velocity.0);
            }
        },
    );
    assert_eq!([game.tick().len(), game.tick().len()], [1, 0]);
    assert_ne!(game.world().get(ship), Some(&Velocity2d(Vec2::X)));
}

#[test]
fn a_target_is_led_even_at_the_shots_own_speed() {
    let turret = unit([0.0, 0.0], [0.0, 0.0]);
    let aim = |velocity, speed| intercept(turret, unit([100.0, 0.0], velocity), speed);
    assert_eq!(
        aim([0.0, 30.0], 50.0),
        Some(Intercept::new(2.5, vec2(0.8, 0.6), vec2(100.0, 75.0)))
    );
    assert_eq!(
        aim([-10.0, 0.0], 10.0),
        Some(Intercept::new(5.0, Vec2::X, vec2(50.0, 0.0)))
    );
    for (velocity, speed) in [
        ([20.0, 0.0], 10.0),
        ([10.0, 0.0], 10.0),
        ([0.0, 10.0], 10.0),
        ([0.0, 0.0], 0.0),
        ([0.0, 0.0], -1.0),
        ([0.0, 0.0], f32::NAN),
    ] {
        assert_eq!(aim(velocity, speed), None);
    }
    assert_eq!(
        intercept(turret, turret, 0.0),
        Some(Intercept::new(0.0, Vec2::X, Vec2::ZERO))
    );
}

fn check_shots_arrive<V: Space>() {
    let (mut rng, mut arrived) = (Rng::with_seed(4), 0);
    for _ in 0..2000 {
        let ([shooter, target], speed) = (
            [(); 2].map(|()| ordinary::<V>(&mut rng)),
            between(&mut rng, 1.0, 150.0),
        );
        let aim = intercept(shooter, target, speed);
        let lead = |time: f32| {
            (target.position_at(time) - shooter.position_at(time))
                .to_world()
                .length()
                - speed * time
        };
        // Until the intercept, the target is out of the shot's reach.
        let until = aim.map_or(1e3, |aim| aim.time);
        assert!((0..100).all(|step| lead(until * step as f32 / 100.0) > -1e-2));
        if let Some(aim) = aim {
            let shot = Body {
                velocity: shooter.velocity + aim.direction * speed,
                ..shooter
            };
            let error = [shot, target]
                .map(|body| (body.position_at(aim.time) - aim.point).to_world().length());
            assert!(
                error[0].max(error[1]) < 1e-3 * (1.0 + aim.time),
                "{error:?}"
            );
            arrived += 1;
        }
    }
    assert!((500..1900).contains(&arrived), "{arrived} arrived");
}

#[test]
fn a_shot_along_an_intercept_arrives_and_none_could_sooner() {
    check_shots_arrive::<Vec2>();
    check_shots_arrive::<Vec3>();
}

#[test]
fn a_system_that_is_not_ordered_against_the_plugin_never_sees_half_a_tick() {
    #[derive(Resource, Default)]
    struct Asked(Vec<usize>);

    // The rock is new on every tick, so its slot in the old tree is vacant in the new store.
    let replace_rock = |mut commands: Commands, rocks: Query<Entity, With<BoundingCircle2d>>| {
        rocks.iter().for_each(|old| commands.entity(old).despawn());
        commands.spawn(rock(50.0, 0.0));
    };
    let ask = |forecast: Forecast, mut asked: ResMut<Asked>| {
        let hits = forecast.cast(
            unit([0.0, 0.0], [50.0, 0.0]),
            5.0,
            PredictionLayers::default(),
        );
        asked.0.push(hits.unwrap().len());
    };
    let read = |_: Res<Predictions>| std::thread::sleep(core::time::Duration::from_micros(300));

    let mut app = App::new();
    app.add_plugins((
        bevy_app::TaskPoolPlugin::default(),
        CollisionPredictPlugin::new(Update),
    ))
    .init_resource::<Asked>()
    .add_systems(PreUpdate, replace_rock)
    .add_systems(
        Update,
        (read, ask.after(PredictionSystems::Prepare), read, ask, ask),
    );
    app.update();
    app.insert_resource(Asked::default());
    (0..300).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Asked>().0, [1; 900]);
}
