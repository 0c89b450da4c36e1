//! The `serde` form of a shape: the data that makes it, with no tree.

use bevy_math::{DAffine3, DMat3, IVec2, Vec2, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::geometry::{Data, Part, Shape};
use super::polygon::Polygon;
use super::tiles::Tiles;
use crate::geometry::PredictionVector;

#[derive(Serialize, Deserialize)]
struct Saved<V> {
    core: SavedData<V>,
    radius: f32,
}

/// The saved form of [`Data`]. New variants must come last, because some formats store a variant as its index.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Core")]
enum SavedData<V> {
    Convex(Vec<V>),
    HalfSpace(V),
    Polyline(Vec<V>),
    Polygon(Vec<V>),
    Mesh {
        vertices: Vec<V>,
        triangles: Vec<[u32; 3]>,
    },
    Tiles {
        cell_size: Vec2,
        cells: Vec<IVec2>,
    },
    Compound(Vec<SavedPart<V>>),
    /// A polygon that does not have exactly one ring.
    Rings(Vec<Vec<V>>),
}

#[derive(Serialize, Deserialize)]
struct SavedPart<V> {
    translation: V,
    /// The columns of the part's matrix.
    rotation: [[f64; 3]; 3],
    shape: Saved<V>,
}

impl<V: PredictionVector> Saved<V> {
    fn new(shape: &Shape) -> Self {
        let all = |points: &[Vec3]| points.iter().copied().map(V::from_world).collect();
        let part = |Part { pose, shape }: &Part| SavedPart {
            translation: V::from_world(pose.translation.as_vec3()),
            rotation: pose.matrix3.to_cols_array_2d(),
            shape: Self::new(shape),
        };
        let core = match &shape.geometry.data {
            Data::Convex(points) => SavedData::Convex(all(points)),
            Data::HalfSpace(normal) => SavedData::HalfSpace(V::from_world(*normal)),
            Data::Polyline(points) => SavedData::Polyline(all(points)),
            Data::Polygon(polygon) => match &polygon.rings[..] {
                [ring] => SavedData::Polygon(all(ring)),
                rings => SavedData::Rings(rings.iter().map(|ring| all(ring)).collect()),
            },
            Data::Mesh(vertices, triangles) => SavedData::Mesh {
                vertices: all(vertices),
                triangles: triangles.clone(),
            },
            Data::Tiles(tiles) => SavedData::Tiles {
                cell_size: tiles.cell_size,
                cells: tiles.cells().collect(),
            },
            Data::Compound(parts) => SavedData::Compound(parts.iter().map(part).collect()),
        };
        Self {
            core,
            radius: shape.radius,
        }
    }

    fn load(self) -> Result<Shape, &'static str> {
        let all = |points: Vec<V>| points.into_iter().map(V::to_world).collect();
        let part = |part: SavedPart<V>| {
            let (rotation, translation) = (
                DMat3::from_cols_array_2d(&part.rotation),
                part.translation.to_world().as_dvec3(),
            );
            Ok(Part {
                pose: DAffine3::from_mat3_translation(rotation, translation),
                shape: part.shape.load()?,
            })
        };
        let data = match self.core {
            SavedData::Polygon(_) | SavedData::Rings(_) | SavedData::Tiles { .. }
                if V::AXES == 3 =>
            {
                return Err("a 3D shape cannot be a polygon or tiles");
            }
            SavedData::Convex(points) => Data::Convex(all(points)),
            SavedData::HalfSpace(normal) => Data::HalfSpace(normal.to_world()),
            SavedData::Polyline(points) => Data::Polyline(all(points)),
            SavedData::Polygon(points) => Data::Polygon(Polygon::new(vec![all(points)])),
            SavedData::Rings(rings) => {
                Data::Polygon(Polygon::new(rings.into_iter().map(all).collect()))
            }
            SavedData::Mesh {
                vertices,
                triangles,
            } => Data::Mesh(all(vertices), triangles),
            SavedData::Tiles { cell_size, cells } => {
                Data::Tiles(Tiles::new(cell_size, &mut cells.into_iter()))
            }
            SavedData::Compound(parts) => {
                Data::Compound(parts.into_iter().map(part).collect::<Result<_, _>>()?)
            }
        };
        Ok(Shape::new(data, V::AXES).rounded(self.radius))
    }
}

/// Saves a shape whose points are `V`s.
pub fn save_shape<V: PredictionVector + Serialize, S: Serializer>(
    shape: &Shape,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    Saved::<V>::new(shape).serialize(serializer)
}

/// Loads what [`save_shape`] has saved.
pub fn load_shape<'de, V: PredictionVector + Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Shape, D::Error> {
    Saved::<V>::deserialize(deserializer)?
        .load()
        .map_err(serde::de::Error::custom)
}
