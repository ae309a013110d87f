//! Points laid out for lanes, to find the furthest in a direction.

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, MAX_WIDTH, SimdLevel, splat_vec3};
use kuzure_core::math::{Real, Vec3};
use kuzure_core::with_lanes;

/// The blocks whose lanes have a bit each in one `u64`.
const BLOCKS_PER_MASK: usize = 64 / MAX_WIDTH;

/// At least one point.
#[derive(Debug)]
pub(crate) struct PointSet {
    /// Spare lanes repeat the last point.
    blocks: Box<[Vec3<LaneArray>]>,
    len: usize,
}

impl PointSet {
    pub fn new(points: &[Vec3]) -> Self {
        Self { blocks: points.chunks(MAX_WIDTH).map(to_block).collect(), len: points.len() }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Vec3> {
        (0..self.len).map(|index| self.get(index))
    }

    /// The point at an index, or the last.
    #[inline]
    pub fn get(&self, index: usize) -> Vec3 {
        let index = index.min(self.len - 1);
        from_block(&self.blocks[index / MAX_WIDTH], index % MAX_WIDTH)
    }

    /// The lowest index of a point that is furthest in a direction.
    #[inline]
    pub fn furthest(&self, direction: Vec3, simd_level: SimdLevel) -> usize {
        with_lanes!(simd_level, lanes => self.furthest_in(lanes, direction))
    }

    #[inline(always)]
    fn furthest_in<L: Lanes>(&self, lanes: L, direction: Vec3) -> usize {
        let (direction, mut most) = (splat_vec3(lanes, direction), lanes.splat(f32::MIN));
        for block in &self.blocks {
            for at in LaneSlice::each(lanes, MAX_WIDTH) {
                most = most.simd_max(at.get(block).dot(direction));
            }
        }
        let most = lanes.splat(lanes.reduce_max(most));
        for (group, blocks) in self.blocks.chunks(BLOCKS_PER_MASK).enumerate() {
            let mut hits = 0;
            for (index, block) in blocks.iter().enumerate() {
                for at in LaneSlice::each(lanes, MAX_WIDTH) {
                    let is_most = !at.get(block).dot(direction).simd_lt(most);
                    hits |= u64::from(L::F::bitmask(is_most)) << (index * MAX_WIDTH + at.item(0));
                }
            }
            if hits != 0 {
                return 64 * group + hits.trailing_zeros() as usize;
            }
        }
        0
    }
}

/// One point a lane. Spare lanes repeat the last.
pub(super) fn to_block(points: &[Vec3]) -> Vec3<LaneArray> {
    let array = |axis: usize| {
        LaneArray(std::array::from_fn(|lane| points[lane.min(points.len() - 1)].to_array()[axis]))
    };
    Vec3::new(array(0), array(1), array(2))
}

#[inline]
pub(crate) fn from_block(block: &Vec3<LaneArray>, lane: usize) -> Vec3 {
    Vec3::new(block.x.0[lane], block.y.0[lane], block.z.0[lane])
}
