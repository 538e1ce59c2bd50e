//! Tests that Tiled's maps are read as Tiled shows them.

use serde_json::json;

use super::*;
use crate::{
    arena::Arena,
    pack::{Report, guess_game},
};

const FLOOR: &str = "......../......../......../11111111";
const CLOUDS: &str = "......../2..2..2./......../........";
const SKY: &str = "22222222/22222222/22222222/22222222";
const SPAWNS: &str = r#"<objectgroup><object id="1" type="spawn" x="0" y="64" width="32" height="32"/>
    <object id="2" type="spawn" x="224" y="64" width="32" height="32"/></objectgroup>"#;
const PLAIN: &str = "......../......../S......S/########";

fn numbers(rows: &str) -> Vec<u32> {
    rows.replace('/', "").chars().map(|tile| tile.to_digit(10).unwrap_or(0)).collect()
}

fn layer(attributes: &str, rows: &str) -> String {
    let csv = Vec::from_iter(numbers(rows).iter().map(u32::to_string)).join(",");
    format!(r#"<layer {attributes} width="8" height="4"><data encoding="csv">{csv}</data></layer>"#)
}

/// Makes a map of 8 by 4 tiles of 32 pixels, whose tile 3 is a trap.
fn tmx(tileset: &str, layers: &[&str]) -> String {
    format!(
        r#"<map orientation="orthogonal" width="8" height="4" tilewidth="32" tileheight="32">
<tileset firstgid="1" tilewidth="32" tileheight="32" {tileset}><tile id="2" class="trap"/></tileset>
{}</map>"#,
        layers.concat()
    )
}

fn grid_of(source: PackFiles) -> (String, Report) {
    assert_eq!(guess_game(&source).map(|game| game.info().id), Some("arena"));
    let (pack, report) = Pack::load(&Arena, source);
    let grid = pack.map(|pack| {
        let duel = TestDuel::of(&pack, 0, &[]);
        Vec::from_iter(duel.scene().grid.lines()).join("/").replace(' ', ".")
    });
    (grid.unwrap_or_default(), report)
}

fn read(layers: &[&str]) -> (String, Report) {
    grid_of(PackFiles::single("m.tmx", tmx("", layers)))
}

fn warnings(report: &Report) -> String {
    report.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn the_ground_is_chosen_whatever_lies_before_or_behind_it_and_check_names_it() {
    let shelf = "......../11111111/......../........";
    let others = [
        (r#"name="Clouds""#, CLOUDS),
        (r#"name="Sky""#, SKY),
        (r#"name="Tile Layer 1""#, SKY),
        (r#"name="Tile Layer 1""#, CLOUDS),
        (r#"name="Tile Layer 1""#, shelf),
        (r#"name="Ground copy" visible="0""#, shelf),
        (r#"name="BackgroundWalls""#, shelf),
        (r#"name="Far walls" parallaxx="0.5""#, shelf),
    ];
    for (attributes, rows) in others {
        for name in ["Ground", "Calque 2"] {
            let (other, ground) =
                (layer(attributes, rows), layer(&format!("name={name:?}"), FLOOR));
            for layers in [[&*other, &ground, SPAWNS], [&*ground, &other, SPAWNS]] {
                let (grid, report) = read(&layers);
                assert_eq!(grid, PLAIN, "{attributes} {name}");
                let said = warnings(&report);
                let ignored = attributes.split('"').nth(1).unwrap();
                assert!(said.contains(&format!("{name:?} is the blocks; {ignored:?}")), "{said}");
            }
        }
    }
}

#[test]
fn a_hidden_layer_is_the_ground_if_it_is_for_collisions_or_the_only_one() {
    let art = layer(r#"name="Ground""#, CLOUDS);
    let property = r#"><properties><property name="collides" value="true"/></properties><data"#;
    let marked = layer(r#"name="x" visible="0""#, FLOOR).replace("><data", property);
    assert_eq!(read(&[&art, &marked, SPAWNS]).0, PLAIN);
    assert_eq!(read(&[&art, &layer(r#"name="Collisions" visible="0""#, FLOOR), SPAWNS]).0, PLAIN);
    let (grid, report) = read(&[&layer(r#"name="x" visible="0""#, FLOOR), SPAWNS]);
    assert!(grid == PLAIN && warnings(&report).contains("(hidden) is the blocks"));
}

#[test]
fn a_layer_that_fills_the_map_loses_its_backdrop_or_is_named_as_the_cause() {
    let (grid, report) = read(&[&layer("", &FLOOR.replace('.', "2")), SPAWNS]);
    assert!(grid == PLAIN && warnings(&report).contains("commonest tile is air"));
    let report = read(&[&layer(r#"name="Sky""#, SKY), SPAWNS]).1;
    assert!(report.errors[0].message.contains("\"Sky\" fills the map"));
    assert_eq!((report.errors.len(), report.warnings.len()), (1, 0));
}

#[test]
fn an_object_layer_is_the_ground_if_no_tile_layer_is() {
    let ground = r#"<objectgroup name="ground"><object gid="1" y="128" width="256" height="32"/></objectgroup>"#;
    assert_eq!(read(&[&layer(r#"name="Clouds""#, CLOUDS), ground, SPAWNS]).0, PLAIN);
}

#[test]
fn a_trap_covers_the_cells_that_tiled_draws_it_on() {
    let tile = r#"gid="3" width="32" height="32""#;
    let cases = [
        ("", format!(r#"{tile} x="96" y="96">"#), "......../......../S..^...S"),
        ("", r#"gid="2147483651" x="96" y="96">"#.into(), "......../......../S..^...S"),
        ("topleft", format!(r#"{tile} x="96" y="64">"#), "......../......../S..^...S"),
        ("center", format!(r#"{tile} x="112" y="80">"#), "......../......../S..^...S"),
        ("bottomright", format!(r#"{tile} x="128" y="96">"#), "......../......../S..^...S"),
        ("", format!(r#"{tile} x="128" y="0" rotation="180">"#), "...^..../......../S......S"),
        ("", format!(r#"{tile} x="128" y="64" rotation="-90">"#), "......../...^..../S......S"),
        (
            "",
            r#"type="trap" x="96" width="64" height="32" rotation="90">"#.into(),
            "..^...../..^...../S......S",
        ),
        (
            "",
            r#"type="trap" x="64" width="135" height="2" rotation="45">"#.into(),
            "..^...../...^..../S...^..S",
        ),
        (
            "",
            r#"type="trap" x="64" y="64"><polygon points="0,0 96,0 96,32 0,32"/>"#.into(),
            "......../......../S.^^^..S",
        ),
        (
            "",
            r#"type="trap" x="64" y="96"><polygon points="0,0 0,-96 96,0"/>"#.into(),
            "..^...../..^^..../S.^^^..S",
        ),
        (
            "",
            r#"type="trap" x="64" y="96"><polyline points="0,0 64,0"/>"#.into(),
            "......../......../S.^^...S",
        ),
        (
            "",
            r#"name="Spikes 2" x="64" y="64" width="96" height="32"><ellipse/>"#.into(),
            "......../......../S.^^^..S",
        ),
    ];
    for (alignment, object, expected) in cases {
        let object = format!("<objectgroup><object {object}</object></objectgroup>");
        let map =
            tmx(&format!("objectalignment={alignment:?}"), &[&layer("", FLOOR), SPAWNS, &object]);
        let (grid, report) = grid_of(PackFiles::single("m.tmx", map));
        assert_eq!(
            (grid, warnings(&report)),
            (format!("{expected}/########"), "".into()),
            "{object}"
        );
    }
}

#[test]
fn painted_traps_are_traps_in_any_layer() {
    let painted = layer("", "......../......../..33..../11111111");
    let spikes = layer(r#"name="Spikes""#, "......../......../.....2../........");
    let (grid, report) = read(&[&painted, &spikes, SPAWNS]);
    assert_eq!((&*grid, &*warnings(&report)), ("......../......../S.^^.^.S/########", ""));
}

#[test]
fn an_offset_moves_blocks_and_objects_alike() {
    for offset in [-32, -40, -20] {
        let group = format!(r#"<group offsety="{offset}">{}{SPAWNS}</group>"#, layer("", FLOOR));
        assert_eq!(read(&[&group]).0, "......../S......S/########/........", "{offset}");
    }
}

#[test]
fn whatever_is_ignored_is_said() {
    let objects = r#"<imagelayer name="Hills"/><objectgroup name="Things"><object type="coin"/>
        <object id="9" type="trap" x="64" y="64" width="32" height="32" visible="0"/></objectgroup>"#;
    let broken = layer(r#"name="Torn""#, "11");
    let map = tmx("", &[&layer("", FLOOR), &broken, SPAWNS, objects]);
    let (grid, report) =
        grid_of(PackFiles::single("m.tmx", map.replace("orthogonal", "staggered")));
    assert_eq!(grid, PLAIN);
    for part in ["\"Hills\" (a picture)", "\"coin\"", "object 9 is hidden", "\"Torn\"", "staggered"]
    {
        assert!(warnings(&report).contains(part), "{part}: {}", warnings(&report));
    }
}

#[test]
fn json_maps_tilesets_and_templates_read_as_xml_ones_do() {
    let tileset = json!({"tilewidth": 32, "tileheight": 32, "tilecount": 3,
        "objectalignment": "topleft", "tiles": [{"id": 2, "type": "trap"}]});
    let template = json!({"type": "template", "object": {"type": "spawn", "point": true}});
    let map = json!({
        "orientation": "orthogonal", "width": 8, "height": 4, "tilewidth": 32, "tileheight": 32,
        "tilesets": [{"firstgid": 1, "source": "art/set.tsj"}],
        "layers": [
            {"type": "tilelayer", "name": "blocks", "width": 8, "height": 4, "data": numbers(FLOOR)},
            {"type": "group", "layers": [{"type": "objectgroup", "objects": [
                {"template": "start.tj", "x": 16, "y": 96},
                {"template": "start.tj", "x": 240.5, "y": 96},
                {"gid": 3, "x": 96, "y": 64, "width": 32, "height": 32},
            ]}]},
        ],
    });
    let objects = r#"<objectgroup><object gid="3" x="96" y="64"/></objectgroup>"#;
    let xml = tmx(r#"source="art/set.tsj""#, &[&layer("", FLOOR), SPAWNS, objects]);
    for (name, map) in [("m.tmj", map.to_string()), ("m.json", map.to_string()), ("m.tmx", xml)] {
        let named = [("art/set.tsj", tileset.to_string()), ("start.tj", template.to_string())];
        let mut source = PackFiles::folder(named);
        source.insert(name, map.into_bytes());
        for entry in [None, Some(name.into())] {
            source.entry = entry;
            let (grid, report) = grid_of(source.clone());
            assert_eq!((&*grid, &*warnings(&report)), ("......../......../S..^...S/########", ""));
        }
    }
}

#[test]
fn layers_named_as_ground_are_joined_unless_they_leave_no_room() {
    let ledge = "......../...22.../......../........";
    for names in [["Ground", "Platforms"], ["Floor", "Walls"], ["Collision", "Solid ledges"]] {
        let [floor, other] = names.map(|name| format!("name={name:?}"));
        let floor = layer(&floor, FLOOR);
        let (grid, report) = read(&[&floor, &layer(&other, ledge), SPAWNS]);
        assert_eq!(grid, "......../...##.../S......S/########");
        let said = format!("{:?} and {:?} are the blocks", names[0], names[1]);
        assert!(warnings(&report).contains(&said), "{report:?}");
        let moved = layer(&format!(r#"{other} offsetx="32""#), ledge);
        assert_eq!(read(&[&moved, &floor, SPAWNS]).0, "......../....##../S......S/########");
        for rows in
            [SKY, "......../......../22....../........", "22222222/22122222/22222222/22222222"]
        {
            let (grid, report) = read(&[&floor, &layer(&other, rows), SPAWNS]);
            assert!(grid == PLAIN && warnings(&report).contains("is ignored"), "{rows}: {grid}");
        }
    }
}

#[test]
fn a_cave_is_open_where_the_spawn_points_are() {
    let (grid, report) = read(&[&layer("", "11111111/11122111/22222222/11111111"), SPAWNS]);
    assert_eq!(grid, "########/###..###/S......S/########");
    assert!(warnings(&report).contains("tile at the spawn points is air"));
    // Neither a door at a spawn point nor the grass that one is sunk into is air.
    for (rows, expected) in [
        ("22222222/42222224/42222224/11111111", "S......S/#......#/#......#/########"),
        ("22222222/22222222/44422444/11111111", "......../S......S/###..###/########"),
    ] {
        assert_eq!(read(&[&layer("", rows), SPAWNS]).0, expected);
    }
}

#[test]
fn objects_named_for_collisions_beat_tiles_if_the_spawn_points_stand_on_them() {
    let objects = |x: u32, width: u32| {
        let object = format!(r#"<object x="{x}" y="96" width="{width}" height="32"/>"#);
        format!(r#"<objectgroup name="Collisions">{object}</objectgroup>"#)
    };
    let art = layer("", "......../...22.../......../11111111");
    assert_eq!(read(&[&art, &objects(0, 256), SPAWNS]).0, PLAIN);
    assert_eq!(read(&[&layer("", FLOOR), &objects(96, 32), SPAWNS]).0, PLAIN);
}

#[test]
fn a_tile_that_does_not_collide_is_air() {
    let art = layer("", "......../......../...22.../11111111");
    for (id, name, value) in [(1, "collides", false), (1, "noCollision", true), (0, "solid", true)]
    {
        let property = format!(r#"<property name="{name}" type="bool" value="{value}"/>"#);
        let tile =
            format!(r#"<tile id="{id}"><properties>{property}</properties></tile></tileset>"#);
        let map = tmx("", &[&art, SPAWNS]).replace("</tileset>", &tile);
        let (grid, report) = grid_of(PackFiles::single("m.tmx", map));
        assert!(grid == PLAIN && warnings(&report).contains("(2 in all)"), "{name}: {grid}");
    }
}

#[test]
fn a_tile_that_is_drawn_over_several_cells_is_named() {
    let map = tmx("", &[&layer("", FLOOR), SPAWNS]);
    let wide = map.replace(r#"firstgid="1" tilewidth="32""#, r#"firstgid="1" tilewidth="96""#);
    let with_picture = |map: &str, width: u32| {
        let tile = format!(r#"<tile id="0"><image width="{width}" height="32"/></tile></tileset>"#);
        map.replace("</tileset>", &tile)
    };
    let said = |map: String| warnings(&grid_of(PackFiles::single("m.tmx", map)).1);
    assert_eq!(said(with_picture(&wide, 32)), "");
    for map in [with_picture(&map, 96), wide] {
        assert!(said(map).contains("a tile of 96 by 32 pixels"));
    }
}
