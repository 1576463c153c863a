//! Lists, and menus that are taller than the frame.

use std::cell::Cell;
use std::fmt::{self, Display};

use crate::*;

/// The selection, and how often an item was chosen.
fn levels(selected: usize) -> App<(usize, u32)> {
    let items = Vec::from_iter(0..1000);
    open((selected, 0), move |Context { ui, state, .. }| {
        state.1 += u32::from(ui.list(&mut state.0, &items, 4));
        ui.button("Back");
    })
}

fn first_in_view<S>(app: &App<S>) -> u32 {
    (0..1000).find(|item| app.ui.locate(&item.to_string()).is_some()).unwrap()
}

#[test]
fn keys_and_pads_move_through_a_list_and_choose_only_when_told_to() {
    for keys in ["PageDown ArrowDown Enter", "pad.RightTrigger pad.DpadDown pad.South"] {
        let (moves, press) = keys.rsplit_once(' ').unwrap();
        let mut app = levels(0);
        app.tap(moves);
        assert_eq!((app.state, first_in_view(&app)), ((0, 0), 2));
        app.tap(&format!("{press} {press}"));
        assert_eq!(app.state, (5, 2));
    }
}

#[test]
fn a_list_is_left_sideways_or_past_its_end() {
    for keys in ["pad.DpadRight", "End ArrowDown", "ArrowUp"] {
        let mut app = levels(0);
        app.tap(keys);
        assert_eq!((app.ui.focused(), app.state), (Some("Back"), (0, 0)), "{keys}");
    }
}

#[test]
fn the_wheel_and_the_bar_scroll_a_list_and_a_click_chooses() {
    let mut app = levels(0);
    let top = app.place("0");
    app.point(top);
    (0..5).for_each(|_| app.send(InputEvent::Wheel(-0.5)));
    app.click("5");
    assert_eq!((app.state, first_in_view(&app)), ((5, 1), 2));
    app.point(top + Vec2::X * 147.0);
    app.send(InputEvent::MouseButton(MouseButton::Left, true));
    app.point(vec2(0.0, 999.0));
    app.send(InputEvent::MouseButton(MouseButton::Left, false));
    assert_eq!((app.state, first_in_view(&app)), ((5, 1), 996));
}

/// Drags from a label by this many rows up, in small steps.
fn swipe<S: 'static>(app: &mut App<S>, from: &str, rows: f32) {
    let first = first_in_view(app);
    let row = app.place(&(first + 1).to_string()) - app.place(&first.to_string());
    let start = app.place(from);
    app.point(start);
    app.send(InputEvent::MouseButton(MouseButton::Left, true));
    (1..=9).for_each(|step| app.point(start - row * rows * step as f32 / 9.0));
    app.send(InputEvent::MouseButton(MouseButton::Left, false));
}

#[test]
fn a_swipe_scrolls_a_list_or_a_tall_menu_and_chooses_nothing() {
    let mut app = levels(0);
    swipe(&mut app, "0", -1.5);
    swipe(&mut app, "3", 5.5);
    assert_eq!((app.state, first_in_view(&app)), ((0, 0), 5));
    swipe(&mut app, "6", -2.2);
    assert_eq!((app.state, first_in_view(&app)), ((0, 0), 3));
    swipe(&mut app, "4", 0.2);
    assert_eq!(app.state, (4, 1));

    let mut app = open((), |ctx| (0..100).for_each(|number| assert!(!ctx.ui.button(number))));
    swipe(&mut app, "3", 3.1);
    assert_eq!(first_in_view(&app), 3);
}

#[test]
fn a_list_shows_the_selection_that_the_game_gives_it() {
    let mut app = levels(500);
    assert_eq!(first_in_view(&app), 497);
    app.state.0 = 20;
    app.wait(1);
    assert_eq!(first_in_view(&app), 20);
}

#[test]
fn a_list_formats_only_the_items_in_view() {
    thread_local!(static FORMATTED: Cell<u32> = const { Cell::new(0) });
    #[derive(Clone, Copy)]
    struct Item;
    impl Display for Item {
        fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            FORMATTED.set(FORMATTED.get() + 1);
            out.write_str("item")
        }
    }
    let mut app = open(0, |ctx| _ = ctx.ui.list(&mut ctx.state, &[Item; 1_000_000_000], 5));
    app.tap("End Enter");
    assert_eq!((app.state, FORMATTED.get()), (999_999_999, 15));
}

#[test]
fn a_tall_menu_scrolls_with_the_focus_and_the_wheel() {
    let mut app = open((), |ctx| (0..100).for_each(|number| _ = ctx.ui.button(number)));
    for number in (1..100).chain([0]).map(|number| number.to_string()) {
        app.tap("ArrowDown");
        assert_eq!(app.ui.focused(), Some(&*number));
        assert!((0.0..360.0).contains(&app.place(&number).y));
    }
    app.send(InputEvent::Wheel(-30.0));
    assert_eq!(first_in_view(&app), 30);
    app.tap("ArrowDown");
    assert_eq!(first_in_view(&app), 1);
}

#[test]
fn a_pad_reads_through_long_text_a_row_at_a_time() {
    let mut app = open((), |ctx| {
        (0..30).for_each(|line| ctx.ui.label(line));
        ctx.ui.button("Back");
    });
    for (way, first) in [("Down", 1), ("Down", 2), ("Up", 1), ("Up", 0)] {
        app.tap(&format!("pad.Dpad{way}"));
        assert_eq!(first_in_view(&app), first);
    }
    app.tap(&"pad.RightTrigger ".repeat(3));
    app.place("Back");
}
