//! The statistics overlay: a graph of frame times, the culling counts, and where the time went.

use std::fmt::Display;
use std::time::Duration;

use glam::vec2;

use super::hud::Hud;
use crate::color::Color;
use crate::render::Counts;

const FRAMES: usize = 120;
/// How many frames may be too slow for the graph.
const OUTLIERS: usize = 2;
const BAR_WIDTH: f32 = 2.0;
const GRAPH_HEIGHT: f32 = 48.0;
/// The time that one frame may take at 60 a second: the line across the graph.
const BUDGET_MS: f32 = 1000.0 / 60.0;
const TEXT_SIZE: f32 = 13.0;
const LINE_HEIGHT: f32 = 16.0;
const MARGIN: f32 = 8.0;

/// The times of the latest frames.
pub(crate) struct FrameGraph {
    milliseconds: [f32; FRAMES],
    recorded: usize,
}

impl Default for FrameGraph {
    fn default() -> Self {
        Self { milliseconds: [0.0; FRAMES], recorded: 0 }
    }
}

impl FrameGraph {
    pub fn record(&mut self, frame_time: Duration) {
        self.milliseconds[self.recorded % FRAMES] = in_milliseconds(frame_time);
        self.recorded += 1;
    }

    /// Adds the overlay to the top left corner of `hud`.
    pub fn show<'a>(
        &self,
        hud: &mut Hud,
        counts: &Counts,
        scale: impl Display,
        timings: impl Iterator<Item = (&'a str, Duration)>,
    ) {
        hud.unstyled(|hud| {
            let mut panel = Panel { hud, bottom: 0.0 };
            let mean =
                self.milliseconds.iter().sum::<f32>() / self.recorded.clamp(1, FRAMES) as f32;
            let worst = self.milliseconds.into_iter().fold(0.0, f32::max);
            panel.extend(MARGIN);
            panel.line(format_args!("frame {mean:>6.2} ms  worst {worst:>7.2}"));
            self.show_bars(&mut panel);
            panel.line(format_args!("render scale {scale}"));
            for (name, count) in [
                ("triangles", counts.triangles),
                ("drawn", counts.drawn),
                ("frustum culled", counts.frustum_culled),
                ("occlusion culled", counts.occlusion_culled),
            ] {
                panel.line(format_args!("{name:<17}{count:>13}"));
            }
            panel.extend(MARGIN);
            for (name, time) in timings {
                panel.line(format_args!("{name:<20.20}{:>7.2} ms", in_milliseconds(time)));
            }
            panel.extend(MARGIN);
        });
    }

    /// The newest frame is on the right.
    fn show_bars(&self, panel: &mut Panel<'_>) {
        let floor = panel.extend(GRAPH_HEIGHT + MARGIN) + GRAPH_HEIGHT + MARGIN / 2.0;
        // The graph is as high as all but the slowest few frames, so that one hitch does not flatten it.
        let mut sorted = self.milliseconds;
        let slow = *sorted.select_nth_unstable_by(FRAMES - OUTLIERS - 1, f32::total_cmp).1;
        let top = ((slow / BUDGET_MS).ceil() as u32).clamp(2, 1 << 16).next_power_of_two() as f32;
        for bar in 0..FRAMES {
            let budgets = self.milliseconds[(self.recorded + bar) % FRAMES] / BUDGET_MS;
            let height = (budgets.min(top) * GRAPH_HEIGHT / top).ceil();
            let color = Color::hex(if budgets <= 1.0 { 0x60d070 } else { 0xf06050 });
            let corner = vec2(MARGIN + bar as f32 * BAR_WIDTH, floor - height);
            panel.hud.rect(corner, vec2(BAR_WIDTH, height), color);
        }
        let corner = vec2(MARGIN, floor - GRAPH_HEIGHT / top);
        panel.hud.rect(corner, vec2(FRAMES as f32 * BAR_WIDTH, 1.0), Color::hex(0x909090));
    }
}

fn in_milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1000.0
}

/// A dark sheet that grows downward.
struct Panel<'a> {
    hud: &'a mut Hud,
    bottom: f32,
}

impl Panel<'_> {
    /// Adds a strip, and returns its top.
    fn extend(&mut self, height: f32) -> f32 {
        let (top, width) = (self.bottom, FRAMES as f32 * BAR_WIDTH + 2.0 * MARGIN);
        self.hud.rect(vec2(0.0, top), vec2(width, height), Color::BLACK.with_alpha(0.92));
        self.bottom += height;
        top
    }

    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        let top = self.extend(LINE_HEIGHT);
        self.hud.text(vec2(MARGIN, top), text).size(TEXT_SIZE);
    }
}

#[cfg(test)]
mod tests {
    use super::super::canvas::Canvas;
    use super::*;
    use crate::workers::Workers;

    #[test]
    fn a_slow_frame_is_a_red_bar_that_scrolls_out() {
        let workers = Workers::new(Some(1), Default::default()).unwrap();
        let red_pixels = |graph: &FrameGraph| {
            let (mut hud, mut pixels) = (Hud::default(), vec![0; 256 * 100]);
            hud.set_scale(3.0);
            graph.show(&mut hud, &Counts::default(), 1, std::iter::empty());
            let depths = crate::overlay::Depths { values: &[], error: 0 };
            hud.draw(&mut Canvas::new(256, 100, &mut pixels), &[], &depths, &workers);
            pixels.iter().filter(|&&pixel| pixel == 0xf06050).count()
        };
        let mut graph = FrameGraph::default();
        graph.record(Duration::from_secs(1));
        (1..FRAMES).for_each(|_| graph.record(Duration::from_millis(5)));
        assert_eq!(red_pixels(&graph) as f32, BAR_WIDTH * (GRAPH_HEIGHT - 1.0));
        graph.record(Duration::from_millis(5));
        assert_eq!(red_pixels(&graph), 0);

        // Frames of 50 ms are three quarters of a graph that goes up to four frames of 1/60 s.
        (0..FRAMES).for_each(|_| graph.record(Duration::from_micros(49_990)));
        assert_eq!(
            red_pixels(&graph) as f32,
            FRAMES as f32 * BAR_WIDTH * (0.75 * GRAPH_HEIGHT - 1.0)
        );
    }
}
