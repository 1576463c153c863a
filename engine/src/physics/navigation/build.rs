//! From colliders to the polygons of one tile, by rerecast, which is a port of Mononen's Recast.
//!
//! It fills a grid of columns with the colliders' triangles, keeps the tops that have room for the walker,
//! erodes those by the walker's radius, and cuts their outlines into convex polygons.

use glam::{IVec2, Vec3, Vec3Swizzles, vec3};
use hecs::World;
use rerecast::{Aabb3d, AreaType, CompactHeightfield, HeightfieldBuilder, PolygonNavmesh};

use super::gait::{BORDER_CELLS, CELLS_IN_A_RADIUS, Gait, LEVELS, TILE_CELLS};
use super::outlines::{MOST_CORNERS, cut_into_polygons};
use super::tile::{Beyond, Edge, Floor, Polygon, Tile};
use crate::error::{Error, Result, warn_once};
use crate::geometry::Aabb;
use crate::physics::collider_set::ColliderSet;
use crate::physics::convex::Convex;
use crate::physics::proxy::{Proxy, Solid};

/// A patch of ground with fewer cells than this is left out, and one with fewer than that joins a neighbour.
const SMALLEST_REGION: u16 = 4;
const MERGED_REGION: u16 = 400;
/// Marks the neighbour of an edge that lies on a side of the tile.
const ON_A_SIDE: u16 = 0x8000;

pub(super) fn build(tile: IVec2, gait: &Gait, world: &World, colliders: &ColliderSet) -> Tile {
    let border = gait.cell() * f32::from(BORDER_CELLS);
    let [min, max] = [tile, tile + 1].map(|corner| corner.as_vec2() * gait.tile_side());
    let column = Aabb {
        min: vec3(min.x - border, f32::MIN, min.y - border),
        max: vec3(max.x + border, f32::MAX, max.y + border),
    };
    let mut obstacles = Vec::new();
    colliders.near(column, |proxy| {
        if gait.meets(proxy) && proxy.is_part_of_level(world) {
            obstacles.push(proxy.clone());
        }
    });
    // Where surfaces nearly meet, the order in which they are filled in decides which counts.
    obstacles.sort_unstable_by_key(|proxy| proxy.entity);
    let Some(all) = obstacles.iter().map(|proxy| proxy.bounds).reduce(Aabb::union) else {
        return Tile::default();
    };

    // All tiles count from the same levels, which lie between round heights.
    let level = gait.level();
    let reach = LEVELS / 2.0 * level;
    let [low, high] =
        [all.min.y, all.max.y].map(|y| y.clamp(gait.altitude - reach, gait.altitude + reach));
    let bottom = ((low / level).floor() - 1.37) * level;
    let space = Aabb { min: column.min.with_y(bottom), max: column.max.with_y(high + level) };
    polygons(space, gait, &obstacles).unwrap_or_else(|error| {
        warn_once!("no way leads through the ground around {}: {error}", space.center());
        Tile::default()
    })
}

fn polygons(space: Aabb, gait: &Gait, obstacles: &[Proxy]) -> Result<Tile> {
    let level = gait.level();
    let headroom = (gait.height / level).ceil() as u16;
    let climb = (gait.climb / level).round() as u16;
    // Counting from the tile's corner keeps far tiles as exact as near ones.
    let aabb = Aabb3d { min: [0.0; 3].into(), max: space.size().to_array().into() };
    let builder = HeightfieldBuilder { aabb, cell_size: gait.cell(), cell_height: level };
    let mut columns = builder.build().map_err(Error::new)?;
    for obstacle in obstacles {
        let mut outcome = Ok(());
        triangles(obstacle, space, &mut |corners| {
            let [a, b, c] = corners;
            let is_ground = (b - a).cross(c - a).normalize_or_zero().y.abs() >= gait.flatness;
            let area = if is_ground { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
            let corners = corners.map(|corner| (corner - space.min).to_array().into());
            if outcome.is_ok() {
                outcome = columns.rasterize_triangle(corners, area, 1);
            }
        });
        outcome.map_err(Error::new)?;
    }
    columns.filter_low_hanging_walkable_obstacles(climb);
    columns.filter_walkable_low_height_spans(headroom);

    let mut ground = columns.into_compact(headroom, climb).map_err(Error::new)?;
    for obstacle in obstacles {
        if let Solid::Convex(shape) = &obstacle.solid {
            remove_ground_inside(shape, &mut ground, space.min, gait);
        }
    }
    ground.erode_walkable_area(CELLS_IN_A_RADIUS);
    ground.build_distance_field();
    ground.build_regions(BORDER_CELLS, SMALLEST_REGION, MERGED_REGION).map_err(Error::new)?;
    let mesh = cut_into_polygons(&mut ground)?;

    let border = gait.cell() * f32::from(BORDER_CELLS);
    // A column's top is the first level above the surface.
    let origin = space.min + vec3(border, -level / 2.0, border);
    let mut tile = Tile { origin, cell: gait.cell(), level, ..Tile::default() };
    tile.polygons = (0..mesh.polygon_count()).map(|index| polygon(&mesh, index, &tile)).collect();
    if !tile.polygons.is_empty() {
        keep_floors(&ground, &mut tile);
    }
    Ok(tile)
}

/// Visits the triangles of a collider that may be in `space`.
fn triangles(obstacle: &Proxy, space: Aabb, visit: &mut dyn FnMut([Vec3; 3])) {
    match &obstacle.solid {
        Solid::Mesh(mesh) => mesh.corners_near(space, |corners, _| visit(corners)),
        Solid::Convex(shape) => hull(shape, visit),
    }
}

/// The triangles of a box, or of a polyhedron around a sphere or a capsule.
fn hull(shape: &Convex, visit: &mut dyn FnMut([Vec3; 3])) {
    /// The faces of an octagon lie this much nearer than its corners.
    const OCTAGON: f32 = 0.924;
    const S: f32 = std::f32::consts::FRAC_1_SQRT_2;
    // Each ring is a width, a height, and which end of the core it is on.
    let box_rings = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [0.0, 0.0, -1.0]];
    let round_rings = [
        [0.0, 1.0, 1.0],
        [S, S, 1.0],
        [1.0, 0.0, 1.0],
        [1.0, 0.0, -1.0],
        [S, -S, -1.0],
        [0.0, -1.0, -1.0],
    ];
    let box_sides = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]];
    let round_sides =
        [[1.0, 0.0], [S, S], [0.0, 1.0], [-S, S], [-1.0, 0.0], [-S, -S], [0.0, -1.0], [S, -S]];
    let (rings, sides): (&[[f32; 3]], &[[f32; 2]]) =
        if shape.radius > 0.0 { (&round_rings, &round_sides) } else { (&box_rings, &box_sides) };

    let point = |[width, height, end]: [f32; 3], side: usize| {
        let [x, z] = sides[side % sides.len()];
        let on_core = vec3(x * width, end, z * width) * shape.half;
        let outward = vec3(x * width / OCTAGON, height, z * width / OCTAGON) * shape.radius;
        shape.center + shape.axes * (on_core + outward)
    };
    for pair in rings.windows(2) {
        for side in 0..sides.len() {
            if pair[0][0] > 0.0 {
                visit([point(pair[0], side), point(pair[1], side + 1), point(pair[0], side + 1)]);
            }
            if pair[1][0] > 0.0 {
                visit([point(pair[0], side), point(pair[1], side), point(pair[1], side + 1)]);
            }
        }
    }
}

/// Only a shape's surface has been filled in, which leaves ground inside a large one.
fn remove_ground_inside(
    shape: &Convex,
    ground: &mut CompactHeightfield,
    origin: Vec3,
    gait: &Gait,
) {
    let bounds = shape.bounds();
    let last = IVec2::new(ground.width.into(), ground.height.into()) - 1;
    let [first, last] = [bounds.min, bounds.max]
        .map(|corner| ((corner - origin).xz() / gait.cell()).as_ivec2().clamp(IVec2::ZERO, last));
    for (x, z) in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| (x, z))) {
        for index in ground.cell_at(x as u16, z as u16).index_range() {
            let cell = vec3(x as f32 + 0.5, 0.0, z as f32 + 0.5) * gait.cell();
            let height = f32::from(ground.spans[index].y) * ground.cell_height + gait.height / 2.0;
            let waist = origin + cell.with_y(height);
            if (bounds.min.y..bounds.max.y).contains(&waist.y)
                && Convex::sphere(waist, 0.0).gap(shape).width < 0.0
            {
                ground.areas[index] = AreaType::NOT_WALKABLE;
            }
        }
    }
}

fn polygon(mesh: &PolygonNavmesh, index: usize, tile: &Tile) -> Polygon {
    let own = index * usize::from(MOST_CORNERS)..(index + 1) * usize::from(MOST_CORNERS);
    let corners =
        mesh.polygons[own.clone()].iter().take_while(|&&it| it != PolygonNavmesh::NO_INDEX);
    let corners =
        Vec::from_iter(corners.map(|&vertex| mesh.vertices[usize::from(vertex)].to_array()));
    let edges = mesh.polygon_neighbors[own].iter().take(corners.len()).enumerate().map(
        |(at, &neighbour)| {
            // rerecast's polygons turn from Z towards X, and ours the other way.
            let ends = [corners[(at + 1) % corners.len()], corners[at]];
            let unit = vec3(tile.cell, tile.level, tile.cell);
            Edge {
                ends: ends.map(|end| tile.origin + Vec3::from(end.map(f32::from)) * unit),
                cells: ends.map(|[x, _, z]| IVec2::new(x.into(), z.into())),
                beyond: match neighbour {
                    PolygonNavmesh::NO_CONNECTION => Beyond::Wall,
                    side if side & ON_A_SIDE != 0 => Beyond::Side(usize::from(side & 3)),
                    other => Beyond::Polygon(other),
                },
            }
        },
    );
    Polygon {
        edges: edges.collect(),
        region: mesh.regions[index].bits(),
        portals: Vec::new(),
        island: 0,
    }
}

fn keep_floors(ground: &CompactHeightfield, tile: &mut Tile) {
    let inside = BORDER_CELLS..BORDER_CELLS + TILE_CELLS;
    for (x, z) in inside.clone().flat_map(|z| inside.clone().map(move |x| (x, z))) {
        tile.first_floors.push(tile.floors.len() as u32);
        let spans = &ground.spans[ground.cell_at(x, z).index_range()];
        let floors = spans.iter().map(|span| Floor { level: span.y, region: span.region.bits() });
        tile.floors.extend(floors.filter(|floor| floor.region != 0));
    }
    tile.first_floors.push(tile.floors.len() as u32);
}
