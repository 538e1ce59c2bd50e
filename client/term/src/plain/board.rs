//! Describes a board of cells in sentences, one row at a time.

use labcade_shared::{
    Seat,
    scene::{Entity, Phase, SUBPIXELS, Scene, WidgetStyle},
};

/// The rows above and below the player that each turn's description covers.
const ROWS_ABOVE: i32 = 2;
const ROWS_BELOW: i32 = 1;

/// Returns whether anything in a scene changes while no one presses a key.
pub fn runs_by_itself(scene: &Scene) -> bool {
    let mut next = scene.clone();
    next.advance();
    let is_story = scene.stage.widgets.iter().any(|widget| widget.style == WidgetStyle::Prompt);
    scene.phase == Phase::Playing
        && !is_story
        && (next.hud != scene.hud || next.entities != scene.entities)
}

/// Describes the rows near a seat's player, or `all` of them. With the scene `before` the last turn,
/// it says how far each row moved.
pub fn describe(scene: &Scene, before: Option<&Scene>, seat: Seat, all: bool) -> Vec<String> {
    let Some(player) = scene.avatar(seat) else { return Vec::new() };
    let (grid, cell) = (&scene.grid, scene.grid.cell().max(1));
    let column = player.x.pixel().saturating_add(player.w / 2).div_euclid(cell);
    let own = row_of(player, cell).clamp(0, grid.rows());
    let (across, rows) = (grid.cols(), grid.rows());
    let mut lines = vec![format!(
        "You are in column {} of {across}, row {} of {rows}.",
        column + 1,
        rows - own
    )];
    for row in (0..rows).filter(|row| all || (-ROWS_ABOVE..=ROWS_BELOW).contains(&(row - own))) {
        let label = match row - own {
            0 => "Your row".into(),
            ..0 => format!("Up {}", own - row),
            down => format!("Down {down}"),
        };
        let tile = grid.get(column, row).map(char::from);
        let ground = scene.stage.tiles.iter().find(|(known, _)| Some(*known) == tile);
        let mut things: Vec<_> = scene
            .entities
            .iter()
            .filter(|it| it.id != player.id && row_of(it, cell) == row)
            .collect();
        things.sort_by_key(|it| it.x.at);
        let motion = things.iter().find_map(|it| motion(it, before, cell)).unwrap_or_default();
        let things: Vec<_> = things.iter().filter_map(|it| thing(it, cell, across)).collect();
        let things = if things.is_empty() { "empty".into() } else { things.join(", ") };
        lines.push(format!("{label}, {}{motion}: {things}.", ground.map_or("nothing", |it| &it.1)));
    }
    lines
}

fn row_of(entity: &Entity, cell: i32) -> i32 {
    entity.y.pixel().saturating_add(entity.h / 2).div_euclid(cell)
}

/// Says how a thing that goes round the board moves.
fn motion(entity: &Entity, before: Option<&Scene>, cell: i32) -> Option<String> {
    entity.x.wrap?;
    let earlier = before.and_then(|scene| scene.entity(entity.id));
    let step = earlier.map(|it| it.x.distance_to(entity.x.at)).filter(|step| *step != 0);
    let cells = step.map(|step| f64::from(step).abs() / f64::from(SUBPIXELS * cell));
    let distance = cells.map(|cells| format!(" by {}", (cells * 100.0).round() / 100.0));
    Some(format!(", moving {}{}", entity.facing.name(), distance.unwrap_or_default()))
}

/// Names a thing, and the columns whose middles it covers. It is `None` off the board.
fn thing(entity: &Entity, cell: i32, columns: i32) -> Option<String> {
    let column_after = |x: i32| x.saturating_add(cell / 2 - 1).div_euclid(cell);
    let first = column_after(entity.x.pixel());
    let last = column_after(entity.x.pixel().saturating_add(entity.w)).max(first + 1).min(columns);
    let kind = entity.kind.trim_end_matches(|it: char| it.is_ascii_digit());
    let name =
        if entity.state.is_empty() { kind.into() } else { format!("{kind} ({})", entity.state) };
    match first.max(0) + 1 {
        first if first < last => Some(format!("{name} {first} to {last}")),
        first => (first == last).then(|| format!("{name} {first}")),
    }
}
