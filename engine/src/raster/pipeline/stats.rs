//! What drawing found and cost.

use std::ops::AddAssign;
use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct FrameStats {
    pub triangles: u64,
    /// Instances inside the frustum.
    pub in_frustum: u64,
    /// Those of them that occlusion culling dropped from every tile.
    pub hidden: u64,
    /// Wall times.
    pub times: StageTimes,
}

impl FrameStats {
    /// Takes the counts of the pass that did the culling, if that was another.
    pub(super) fn culled_as(self, culling: Option<Self>) -> Self {
        let Self { in_frustum, hidden, .. } = culling.unwrap_or(self);
        Self { in_frustum, hidden, ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub struct StageTimes {
    /// Culling and binning.
    pub gather: Duration,
    /// Rasterizing the camera's view.
    pub visibility: Duration,
    /// Requesting, drawing and looking up shadow pages.
    pub shadows: Duration,
    pub shade: Duration,
}

impl StageTimes {
    /// Each stage's name and time, in order.
    pub fn named(self) -> [(&'static str, Duration); 4] {
        let Self { gather, visibility, shadows, shade } = self;
        [("gather", gather), ("visibility", visibility), ("shadows", shadows), ("shade", shade)]
    }

    /// Shares a `wall` time out among the stages, as these times that the workers were busy are. With a
    /// clock too coarse to see any of those, it counts as shading.
    pub(super) fn scaled_to(self, wall: Duration) -> Self {
        let total = self.gather + self.visibility + self.shadows + self.shade;
        let part = |busy: Duration| {
            wall.mul_f64(busy.as_secs_f64() / total.as_secs_f64().max(f64::MIN_POSITIVE))
        };
        let [gather, visibility, shadows] = [self.gather, self.visibility, self.shadows].map(part);
        Self {
            gather,
            visibility,
            shadows,
            shade: wall.saturating_sub(gather + visibility + shadows),
        }
    }
}

impl AddAssign for StageTimes {
    fn add_assign(&mut self, Self { gather, visibility, shadows, shade }: Self) {
        self.gather += gather;
        self.visibility += visibility;
        self.shadows += shadows;
        self.shade += shade;
    }
}
