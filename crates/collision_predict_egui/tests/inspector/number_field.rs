//! Clicks and types in the number field as a person does: key by key, with no Ctrl+A.

use core::{fmt::Debug, str::FromStr};

use collision_predict_egui::{
    NumberField,
    bevy_egui::egui::{self, Event, Key, emath::Numeric},
};
use egui_kittest::{Harness, kittest::Queryable};

/// Two fields, "First" and "Second".
struct Form<T>(Harness<'static, [T; 2]>);

impl<T: Numeric + FromStr + Debug> Form<T> {
    fn new(value: T, set_up: fn(NumberField<T>) -> NumberField<T>) -> Self {
        let frame = move |ui: &mut egui::Ui, [first, second]: &mut [T; 2]| {
            ui.add(set_up(NumberField::new("First", first)));
            ui.add(set_up(NumberField::new("Second", second)));
        };
        let builder = Harness::builder().with_step_dt(1.0 / 60.0);
        Self(builder.build_ui_state(frame, [value; 2]))
    }

    fn click(&mut self, label: &str) -> &mut Self {
        self.0.get_by_label(label).click();
        self.0.run_steps(2);
        self
    }

    fn type_in(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            self.0.event(Event::Text(character.to_string()));
            self.0.step();
        }
        self
    }

    fn press(&mut self, key: Key) -> [T; 2] {
        self.0.key_press(key);
        self.0.run_steps(2);
        *self.0.state()
    }

    fn enter(&mut self, text: &str) -> T {
        // Wait long enough that the next click does not count as a double click.
        self.0.run_steps(40);
        self.click("First").type_in(text).press(Key::Enter)[0]
    }

    #[track_caller]
    fn expect(&self, message: &str) {
        assert!(self.0.query_by_label(message).is_some(), "{message}");
    }
}

#[test]
fn typing_replaces_every_digit_however_few_were_showing() {
    for value in [
        106.33674_f32,
        -0.000_123_456_79,
        1.234_567_9e30,
        7.0,
        f32::NAN,
    ] {
        assert_eq!(Form::new(value, |field| field).enter("50"), 50.0, "{value}");
    }
    assert_eq!(Form::new(1_234_567_u32, |field| field).enter("50"), 50);
}

#[test]
fn a_double_click_selects_both_sides_of_the_point() {
    let mut form = Form::new(106.33674_f32, |field| field);
    form.click("First").click("First").type_in("50");
    assert_eq!(form.press(Key::Enter)[0], 50.0);
}

#[test]
fn every_typed_digit_is_kept_and_looking_rounds_nothing() {
    let mut form = Form::new(1.0_f32, |field| field);
    assert_eq!(form.enter("-12345,678"), -12345.678);
    assert_eq!(form.enter(""), -12345.678);
    form.click("First").press(Key::Home);
    form.press(Key::Delete);
    assert_eq!(form.press(Key::Enter)[0], 12345.678);
    assert_eq!(
        Form::new(0_u32, |field| field).enter("16 777 217"),
        16_777_217
    );
}

#[test]
fn text_takes_effect_on_tab_or_a_click_elsewhere_and_not_on_the_way_or_on_escape() {
    let mut form = Form::new(1.234_567_f32, |field| field);
    form.click("First").type_in("500");
    assert_eq!(form.0.state()[0], 1.234_567);
    assert_eq!(form.press(Key::Tab), [500.0, 1.234_567]);
    form.type_in("6").click("First").type_in("7");
    assert_eq!(form.press(Key::Escape), [500.0, 6.0]);
}

#[test]
fn a_value_that_moves_does_not_disturb_the_typing() {
    let mut form = Form::new(1.5_f32, |field| field);
    form.click("First");
    for digit in ["1", "2", "3"] {
        form.0.state_mut()[0] += 0.123;
        form.type_in(digit);
    }
    assert_eq!(form.press(Key::Enter)[0], 123.0);
}

#[test]
fn keys_in_the_same_frame_as_the_click_are_not_lost() {
    let mut form = Form::new(106.33674_f32, |field| field);
    let pos = form.0.get_by_label("First").rect().center();
    let button = |pressed| Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: egui::Modifiers::NONE,
    };
    let events = [button(true), button(false), Event::Text("5".to_owned())];
    form.0.hover_at(pos);
    form.0.step();
    form.0.input_mut().events.extend(events);
    form.0.step();
    assert_eq!(form.type_in("0").press(Key::Enter)[0], 50.0);
}

#[test]
fn refused_text_changes_nothing_and_says_why() {
    let mut form = Form::new(2.0_f32, |field| {
        field.with_range(0.1..=5.0).with_unit(" s").with_slider()
    });
    for (text, message) in [
        ("12x", "First must be a number, such as 1.5 or 1,5"),
        ("5.01", "First must be from 0.1 to 5"),
        ("1e39", "First must be within ±3.4e38"),
    ] {
        assert_eq!(form.enter(text), 2.0);
        form.expect(message);
    }
    assert_eq!(form.enter("0,1 s"), 0.1);

    let mut form = Form::new(3_u32, |field| field);
    for (text, message) in [
        ("-1", "First must not be negative"),
        (
            "100,000",
            "First must be a whole number, with no comma or point",
        ),
        ("5e9", "First must be from 0 to 4.29e9"),
    ] {
        assert_eq!(form.enter(text), 3);
        form.expect(message);
    }
    assert_eq!(form.enter("1e5"), 100_000);
}

#[test]
fn a_drag_changes_the_value_within_its_range() {
    let mut form = Form::new(10.0_f32, |field| field.with_range(0.0..=25.0));
    let from = form.0.get_by_label("First").rect().center();
    form.0.hover_at(from);
    form.0.drag_at(from);
    for distance in [10.0, 60.0] {
        form.0.hover_at(from + egui::vec2(distance, 0.0));
        form.0.step();
    }
    assert_eq!(form.0.state()[0], 25.0);
}
