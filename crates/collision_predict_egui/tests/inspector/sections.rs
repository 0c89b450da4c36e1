//! Drives the inspector as a user would, over a real app.

use bevy::{
    ecs::entity_disabling::Disabled, gizmos::config::GizmoConfigStore, prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_egui::egui;
use collision_predict::prelude::*;
use collision_predict_egui::*;
use egui_kittest::{Harness, kittest::Queryable};

struct Inspector {
    harness: Harness<'static, App>,
    ship: Entity,
}

impl Inspector {
    /// A ship that hits Near in 1 s, and Far in 3 s.
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(set_up: fn(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            CollisionPredictPlugin::default(),
            PredictionInspectorPlugin,
        ))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        set_up(&mut app);
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        let body = |name, x| {
            (
                Name::new(name),
                BoundingCircle2d::new(1.0),
                Transform::from_xyz(x, 0.0, 0.0),
            )
        };
        let ship = world
            .spawn((body("Ship", 0.0), Velocity2d(Vec2::X * 10.0)))
            .id();
        world.spawn(body("Near", 12.0));
        world.spawn(body("Far", 32.0));
        let mut state = bevy::ecs::system::SystemState::<InspectorSections>::new(world);
        let frame = move |ui: &mut egui::Ui, app: &mut App| {
            app.update();
            state.get_mut(app.world_mut()).unwrap().all(ui);
            state.apply(app.world_mut());
        };
        let mut harness = Harness::builder()
            .with_size([480.0, 900.0])
            .build_ui_state(frame, app);
        harness.run_steps(3);
        Self { harness, ship }
    }

    fn world(&mut self) -> &mut World {
        self.harness.state_mut().world_mut()
    }

    fn pick(&mut self, entity: Entity) {
        self.world().resource_mut::<PredictionInspector>().picked = Some(entity);
        self.harness.run_steps(3);
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    fn enter(&mut self, label: &str, text: &str) {
        // A row's label may have the same words as its field.
        self.harness
            .get_by_role_and_label(egui::accesskit::Role::SpinButton, label)
            .click();
        self.harness.run_steps(3);
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.harness.key_press(egui::Key::Enter);
        self.harness.run_steps(3);
    }

    fn shows(&self, text: &str) -> bool {
        self.harness
            .query_all_by_label_contains(text)
            .next()
            .is_some()
    }

    fn near_is_above_far(&self) -> bool {
        let top = |label| self.harness.get_by_label(label).rect().top();
        top("Near") < top("Far")
    }
}

#[test]
fn settings_reach_the_plugin_and_the_counts_follow() {
    let mut inspector = Inspector::new();
    assert!(inspector.shows("Bodies: 3    Collisions: 2"));
    inspector.enter("Horizon seconds", "1,5");
    assert!(inspector.shows("Collisions: 1"));
    inspector.click("Endless");
    inspector.click("Touching counts as a collision");
    inspector.enter("Prediction limit", "1");
    inspector.enter("Contact limit", "7");

    let expected = PredictionSettings::default()
        .with_horizon(f32::INFINITY)
        .with_touching(Touching::Misses)
        .with_max_contacts(7)
        .with_max_predictions(1);
    assert_eq!(
        inspector.world().resource::<PredictionSettings>(),
        &expected
    );
    assert!(inspector.shows("stopped at the prediction limit"));
    inspector.click("Report only watched bodies");
    assert_eq!(
        inspector.world().resource::<PredictionSettings>().scope,
        PredictionScope::Watched
    );
}

#[test]
fn a_heading_sorts_and_a_second_click_reverses() {
    let mut inspector = Inspector::new();
    assert!(inspector.near_is_above_far());
    inspector.click("Time ⏶");
    assert!(!inspector.near_is_above_far());
    inspector.click("Clearance");
    inspector.click("Time");
    assert!(inspector.near_is_above_far());
}

#[test]
fn a_name_in_the_table_picks_a_body_to_edit() {
    let mut inspector = Inspector::new();
    inspector.click("Near");
    assert!(inspector.shows("Picked: Near") && inspector.shows("Scenery has no velocity"));
    inspector.enter("Body y", "50");
    assert!(inspector.shows("Collisions: 1"));
    inspector.enter("Body radius", "-1");
    assert!(inspector.shows("Body radius must not be negative"));
    let near = inspector
        .world()
        .resource::<PredictionInspector>()
        .picked
        .unwrap();
    assert_eq!(
        inspector
            .world()
            .get::<BoundingCircle2d>(near)
            .unwrap()
            .radius,
        1.0
    );
}

#[test]
fn on_the_ground_a_circles_y_is_the_worlds_z() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    inspector.world().resource_mut::<PredictionSettings>().plane = PredictionPlane::Xz;
    inspector.pick(ship);
    inspector.enter("Body y", "50");
    let position = inspector
        .world()
        .get::<Transform>(ship)
        .unwrap()
        .translation;
    assert_eq!((position.y, position.z), (0.0, 50.0));
}

#[test]
fn a_part_edits_the_velocity_of_its_craft() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    let wing = inspector
        .world()
        .spawn((BoundingCircle2d::new(1.0), ChildOf(ship)))
        .id();
    inspector.pick(wing);
    inspector.enter("Body j", "4");
    assert_eq!(
        inspector.world().get::<Velocity2d>(ship).unwrap().0,
        Vec2::new(10.0, 4.0)
    );
}

#[test]
fn the_child_of_a_disabled_craft_still_has_its_velocity() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    let wing = (BoundingCircle2d::new(1.0), ChildOf(ship));
    let wing = inspector.world().spawn(wing).id();
    inspector.world().entity_mut(ship).insert(Disabled);
    inspector.pick(wing);
    assert!(inspector.shows("its whole craft") && !inspector.shows("Scenery"));
    inspector.enter("Body j", "4");
    assert_eq!(inspector.world().get::<Velocity2d>(ship).unwrap().y, 4.0);
}

#[test]
fn typing_replaces_a_position_of_many_digits() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    let place = Transform::from_xyz(106.33674, 0.0, 0.0);
    inspector.world().entity_mut(ship).insert(place);
    inspector.pick(ship);
    inspector.enter("Body x", "50");
    let place = inspector.world().get::<Transform>(ship).unwrap();
    assert_eq!(place.translation.x, 50.0);
}

#[test]
fn looking_changes_nothing_even_in_an_invalid_body() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    let invalid = (
        BoundingCircle2d::new(-2.0),
        Velocity2d(Vec2::NAN),
        LookAhead(f32::NAN),
    );
    inspector.world().entity_mut(ship).insert(invalid);
    let ticks = |world: &World| {
        let ship = world.entity(ship);
        [
            ship.get_ref::<Transform>().unwrap().last_changed(),
            ship.get_ref::<BoundingCircle2d>().unwrap().last_changed(),
            ship.get_ref::<Velocity2d>().unwrap().last_changed(),
            ship.get_ref::<LookAhead>().unwrap().last_changed(),
            world.resource_ref::<PredictionSettings>().last_changed(),
        ]
    };
    let before = ticks(inspector.world());
    inspector.pick(ship);
    assert!(inspector.shows("Look ahead"));
    assert_eq!(ticks(inspector.world()), before);
}

#[test]
fn frozen_rows_outlast_their_bodies() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    inspector.click("Freeze");
    inspector.world().despawn(ship);
    inspector.pick(ship);
    assert!(inspector.shows("Near") && inspector.shows("This entity is gone"));
    inspector.click("Freeze");
    assert!(!inspector.shows("Near"));
}

#[test]
fn gizmo_switches_appear_with_the_gizmos() {
    let mut inspector = Inspector::new();
    assert!(inspector.shows("Add PredictionGizmosPlugin"));
    let mut store = GizmoConfigStore::default();
    store.insert(default(), PredictionGizmos::default());
    inspector.world().insert_resource(store);
    inspector.harness.run_steps(3);
    inspector.click("Courses");
    let (_, parts) = inspector
        .world()
        .resource::<GizmoConfigStore>()
        .config::<PredictionGizmos>();
    assert_eq!(parts, &PredictionGizmos::default().with_courses(false));
}

#[test]
fn a_crowd_lays_out_only_the_rows_in_sight() {
    let mut inspector = Inspector::new();
    let rock = (
        Name::new("Rock"),
        BoundingCircle2d::new(1.0),
        Velocity2d::default(),
        Transform::from_xyz(0.0, 99.0, 0.0),
    );
    inspector.world().spawn_batch(vec![rock; 200]);
    inspector.harness.run_steps(3);
    assert!(inspector.shows("The soonest 100 of 19 902"));
    assert!((2..=20).contains(&inspector.harness.query_all_by_label("Rock").count()));
    inspector.click("Hide overlaps");
    assert!(inspector.shows("The soonest 2 of 2") && inspector.near_is_above_far());
}

#[test]
fn spheres_are_listed_among_circles_and_edited_on_three_axes() {
    let mut inspector = Inspector::new();
    let sphere = |name, z| {
        (
            Name::new(name),
            BoundingSphere3d::new(1.0),
            Transform::from_xyz(0.0, 0.0, z),
        )
    };
    let probe = inspector
        .world()
        .spawn((sphere("Probe", 0.0), Velocity3d(Vec3::Z)))
        .id();
    inspector.world().spawn(sphere("Buoy", 4.0));
    inspector.pick(probe);
    assert!(inspector.shows("Bodies: 5    Collisions: 3"));
    let tops =
        ["Near", "Buoy", "Far"].map(|label| inspector.harness.get_by_label(label).rect().top());
    assert!(tops.is_sorted());

    inspector.enter("Body z", "-6");
    inspector.enter("Body k", "8");
    let predictions = inspector.world().resource::<Predictions3d>();
    assert_eq!(predictions.collisions()[0].impact.time, 1.0);
}

#[test]
fn a_shape_is_moved_and_rounded_and_a_bad_one_says_why_it_is_left_out() {
    let mut inspector = Inspector::new();
    let wall = (
        BoundingShape3d::cuboid(Vec3::splat(2.0)),
        Transform::from_xyz(0.0, 0.0, 9.0),
    );
    let wall = inspector.world().spawn(wall).id();
    inspector
        .world()
        .spawn((BoundingSphere3d::new(1.0), Velocity3d(Vec3::Z * 2.0)));
    inspector.pick(wall);
    assert!(inspector.shows("Pieces in its shape: 1. The radius rounds them."));
    inspector.enter("Body z", "7");
    inspector.enter("Body radius", "1");
    let predictions = inspector.world().resource::<Predictions3d>();
    assert_eq!(predictions.collisions()[0].impact.time, 2.0);

    let empty = inspector.world().spawn(BoundingShape2d::polyline([])).id();
    inspector.pick(empty);
    assert!(inspector.shows("Left out: its shape is empty."));
}

#[test]
fn the_gizmo_limit_is_spent_on_what_is_in_view_and_the_rest_is_owned_up_to() {
    use bevy::{
        asset::AssetPlugin,
        camera::{CameraProjection, primitives::Frustum},
        gizmos::GizmoPlugin,
        mesh::MeshPlugin,
    };

    let mut inspector = Inspector::with(|app| {
        app.add_plugins((
            AssetPlugin::default(),
            MeshPlugin,
            GizmoPlugin,
            PredictionGizmosPlugin,
        ));
    });
    let rock = |x: u16| {
        (
            BoundingCircle2d::new(0.1),
            Transform::from_xyz(x.into(), 900.0, 0.0),
        )
    };
    inspector.world().spawn_batch((0..3000).map(rock));
    let view = OrthographicProjection {
        area: Rect::new(2989.5, 800.0, 3100.0, 1000.0),
        ..OrthographicProjection::default_2d()
    };
    let frustum: Frustum = view.compute_frustum(&GlobalTransform::IDENTITY);
    inspector.world().spawn((Camera::default(), frustum));
    inspector.harness.run_steps(3);
    assert!(!inspector.shows("not drawn"));
    inspector.enter("Gizmo limit", "4");
    assert!(inspector.shows("6 bodies and collisions in view are not drawn"));
}

#[test]
fn edits_to_a_crafts_motion_reach_the_predictions() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    let motion = (Acceleration2d::default(), LinearDrag(0.0), ExpiresIn(9.0));
    inspector.world().entity_mut(ship).insert(motion);
    let wing = (
        BoundingCircle2d::new(1.0),
        Transform::from_xyz(0.0, 50.0, 0.0),
        ChildOf(ship),
    );
    let wing = inspector.world().spawn(wing).id();
    inspector.pick(wing);
    for (field, text, count, usual) in [
        ("Acceleration y", "9", 0, "0"),
        ("Drag", "0,5", 1, "0"),
        ("Expires in seconds", "2", 1, "9"),
    ] {
        assert!(inspector.shows("Collisions: 2"));
        inspector.enter(field, text);
        assert!(inspector.shows(&format!("Collisions: {count}")), "{field}");
        inspector.enter(field, usual);
    }
    inspector.click("Stops at impact");
    assert!(inspector.shows("Collisions: 1"));
    inspector.click("Stops at impact");
    assert!(inspector.shows("Collisions: 2"));

    inspector.enter("Integration step", "0.02");
    inspector.click("No limit");
    inspector.enter("Curve horizon seconds", "9");
    let settings = inspector.world().resource::<PredictionSettings>();
    assert_eq!(
        (settings.integration_step, settings.curve_horizon),
        (0.02, 9.0)
    );
}

#[test]
fn an_entity_with_no_shape_has_its_pull_its_spin_and_its_plan_edited() {
    let mut inspector = Inspector::new();
    let (ship, plan) = (inspector.ship, PlannedPath::waypoints([Vec2::X], 1.0));
    let sun = (Attractor::new(1.0, 1.0), Spin2d(0.0), plan, Ignores(ship));
    let sun = inspector.world().spawn(sun).id();
    inspector.pick(sun);
    for (field, text) in [
        ("Pull strength", "-4"),
        ("Pull radius", "3"),
        ("Spin", "2"),
        ("Path speed", "5"),
        ("Point 1 y", "7"),
    ] {
        inspector.enter(field, text);
    }
    inspector.click("Coast");
    inspector.click(&format!("Ignores {ship}"));
    let sun = inspector.world().entity(sun);
    let plan = PlannedPath::waypoints([Vec2::new(1.0, 7.0)], 5.0).then(PathEnd::Coast);
    assert_eq!(sun.get(), Some(&Attractor::new(-4.0, 3.0)));
    assert_eq!(
        (sun.get(), sun.get(), sun.get::<Ignores>()),
        (Some(&Spin2d(2.0)), Some(&plan), None)
    );
}

#[test]
fn the_fields_of_a_picked_body_are_at_the_top() {
    let mut inspector = Inspector::new();
    let ship = inspector.ship;
    inspector.pick(ship);
    assert!(
        inspector
            .harness
            .get_by_label("Body radius")
            .rect()
            .bottom()
            < 200.0
    );
}

#[test]
fn an_edit_that_the_game_overwrites_says_so() {
    let mut inspector = Inspector::with(|app| {
        app.add_systems(Update, |mut settings: ResMut<PredictionSettings>| {
            settings.curve_horizon = 60.0
        });
    });
    inspector.enter("Horizon seconds", "2");
    assert!(!inspector.shows("changed it back"));
    inspector.enter("Curve horizon seconds", "20");
    assert!(inspector.shows("The game sets Curve horizon seconds itself"));
}
