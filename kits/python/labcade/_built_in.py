"""The built-in art, as lines of GAME WIDTH HEIGHT NAME... Written by list_built_in.py."""

SPRITES = """\
adventure 32 31 icon
adventure 640 360 page
arena 12 12 bullet0 bullet1
arena 16 16 icon.skull icon.bullet icon.magazine icon.dash icon.turret icon.missile
arena 16 16 icon.raptor icon.flask
arena 28 28 fx.spark
arena 28 34 engineer0.dead engineer1.dead wrangler0.dead wrangler1.dead
arena 30 36 pickup.speed pickup.damage pickup.shield pickup.ammo pickup.slow
arena 30 36 pickup.weak pickup.vulnerable
arena 32 12 platform
arena 32 32 effect.speed effect.damage effect.shield effect.ammo effect.slow
arena 32 32 effect.weak effect.vulnerable foundry.block foundry.block.top
arena 32 32 jungle.block jungle.block.top orbit.block orbit.block.top trap spawn
arena 32 32 spot
arena 34 34 missile0.level missile0.level.left missile1.level missile1.level.left
arena 34 34 missile0.rising missile0.rising.left missile1.rising
arena 34 34 missile1.rising.left missile0.sinking missile0.sinking.left
arena 34 34 missile1.sinking missile1.sinking.left missile0.up missile0.up.left
arena 34 34 missile1.up missile1.up.left missile0.down missile0.down.left
arena 34 34 missile1.down missile1.down.left
arena 36 36 fx.wreck fx.hit fx.block
arena 40 40 fx.dash fx.turret fx.raptor
arena 44 30 raptor0.run raptor0.run.left raptor1.run raptor1.run.left
arena 44 36 turret0.level turret0.level.left turret1.level turret1.level.left
arena 44 36 turret0.rising turret0.rising.left turret1.rising turret1.rising.left
arena 44 36 turret0.sinking turret0.sinking.left turret1.sinking
arena 44 36 turret1.sinking.left turret0.up turret0.up.left turret1.up
arena 44 36 turret1.up.left turret0.down turret0.down.left turret1.down
arena 44 36 turret1.down.left
arena 44 56 fx.flask
arena 48 36 engineer0.idle engineer0.idle.left engineer1.idle engineer1.idle.left
arena 48 36 engineer0.run engineer0.run.left engineer1.run engineer1.run.left
arena 48 36 engineer0.jump engineer0.jump.left engineer1.jump engineer1.jump.left
arena 48 36 engineer0.fall engineer0.fall.left engineer1.fall engineer1.fall.left
arena 48 36 engineer0.dash engineer0.dash.left engineer1.dash engineer1.dash.left
arena 48 36 engineer0.ne.idle engineer0.ne.idle.left engineer1.ne.idle
arena 48 36 engineer1.ne.idle.left engineer0.ne.run engineer0.ne.run.left
arena 48 36 engineer1.ne.run engineer1.ne.run.left engineer0.ne.jump
arena 48 36 engineer0.ne.jump.left engineer1.ne.jump engineer1.ne.jump.left
arena 48 36 engineer0.ne.fall engineer0.ne.fall.left engineer1.ne.fall
arena 48 36 engineer1.ne.fall.left engineer0.ne.dash engineer0.ne.dash.left
arena 48 36 engineer1.ne.dash engineer1.ne.dash.left engineer0.n.idle
arena 48 36 engineer0.n.idle.left engineer1.n.idle engineer1.n.idle.left
arena 48 36 engineer0.n.run engineer0.n.run.left engineer1.n.run
arena 48 36 engineer1.n.run.left engineer0.n.jump engineer0.n.jump.left
arena 48 36 engineer1.n.jump engineer1.n.jump.left engineer0.n.fall
arena 48 36 engineer0.n.fall.left engineer1.n.fall engineer1.n.fall.left
arena 48 36 engineer0.n.dash engineer0.n.dash.left engineer1.n.dash
arena 48 36 engineer1.n.dash.left engineer0.se.idle engineer0.se.idle.left
arena 48 36 engineer1.se.idle engineer1.se.idle.left engineer0.se.run
arena 48 36 engineer0.se.run.left engineer1.se.run engineer1.se.run.left
arena 48 36 engineer0.se.jump engineer0.se.jump.left engineer1.se.jump
arena 48 36 engineer1.se.jump.left engineer0.se.fall engineer0.se.fall.left
arena 48 36 engineer1.se.fall engineer1.se.fall.left engineer0.se.dash
arena 48 36 engineer0.se.dash.left engineer1.se.dash engineer1.se.dash.left
arena 48 36 engineer0.s.idle engineer0.s.idle.left engineer1.s.idle
arena 48 36 engineer1.s.idle.left engineer0.s.run engineer0.s.run.left
arena 48 36 engineer1.s.run engineer1.s.run.left engineer0.s.jump
arena 48 36 engineer0.s.jump.left engineer1.s.jump engineer1.s.jump.left
arena 48 36 engineer0.s.fall engineer0.s.fall.left engineer1.s.fall
arena 48 36 engineer1.s.fall.left engineer0.s.dash engineer0.s.dash.left
arena 48 36 engineer1.s.dash engineer1.s.dash.left icon wrangler0.idle
arena 48 36 wrangler0.idle.left wrangler1.idle wrangler1.idle.left wrangler0.run
arena 48 36 wrangler0.run.left wrangler1.run wrangler1.run.left wrangler0.jump
arena 48 36 wrangler0.jump.left wrangler1.jump wrangler1.jump.left wrangler0.fall
arena 48 36 wrangler0.fall.left wrangler1.fall wrangler1.fall.left wrangler0.dash
arena 48 36 wrangler0.dash.left wrangler1.dash wrangler1.dash.left wrangler0.ne.idle
arena 48 36 wrangler0.ne.idle.left wrangler1.ne.idle wrangler1.ne.idle.left
arena 48 36 wrangler0.ne.run wrangler0.ne.run.left wrangler1.ne.run
arena 48 36 wrangler1.ne.run.left wrangler0.ne.jump wrangler0.ne.jump.left
arena 48 36 wrangler1.ne.jump wrangler1.ne.jump.left wrangler0.ne.fall
arena 48 36 wrangler0.ne.fall.left wrangler1.ne.fall wrangler1.ne.fall.left
arena 48 36 wrangler0.ne.dash wrangler0.ne.dash.left wrangler1.ne.dash
arena 48 36 wrangler1.ne.dash.left wrangler0.n.idle wrangler0.n.idle.left
arena 48 36 wrangler1.n.idle wrangler1.n.idle.left wrangler0.n.run
arena 48 36 wrangler0.n.run.left wrangler1.n.run wrangler1.n.run.left
arena 48 36 wrangler0.n.jump wrangler0.n.jump.left wrangler1.n.jump
arena 48 36 wrangler1.n.jump.left wrangler0.n.fall wrangler0.n.fall.left
arena 48 36 wrangler1.n.fall wrangler1.n.fall.left wrangler0.n.dash
arena 48 36 wrangler0.n.dash.left wrangler1.n.dash wrangler1.n.dash.left
arena 48 36 wrangler0.se.idle wrangler0.se.idle.left wrangler1.se.idle
arena 48 36 wrangler1.se.idle.left wrangler0.se.run wrangler0.se.run.left
arena 48 36 wrangler1.se.run wrangler1.se.run.left wrangler0.se.jump
arena 48 36 wrangler0.se.jump.left wrangler1.se.jump wrangler1.se.jump.left
arena 48 36 wrangler0.se.fall wrangler0.se.fall.left wrangler1.se.fall
arena 48 36 wrangler1.se.fall.left wrangler0.se.dash wrangler0.se.dash.left
arena 48 36 wrangler1.se.dash wrangler1.se.dash.left wrangler0.s.idle
arena 48 36 wrangler0.s.idle.left wrangler1.s.idle wrangler1.s.idle.left
arena 48 36 wrangler0.s.run wrangler0.s.run.left wrangler1.s.run
arena 48 36 wrangler1.s.run.left wrangler0.s.jump wrangler0.s.jump.left
arena 48 36 wrangler1.s.jump wrangler1.s.jump.left wrangler0.s.fall
arena 48 36 wrangler0.s.fall.left wrangler1.s.fall wrangler1.s.fall.left
arena 48 36 wrangler0.s.dash wrangler0.s.dash.left wrangler1.s.dash
arena 48 36 wrangler1.s.dash.left
arena 48 48 fx.pickup
arena 64 64 fx.spawn
arena 72 72 fx.death
arena 80 80 fx.explosion
arena 240 116 foundry.sky jungle.sky orbit.sky
demolition 8 8 icon.bomb icon.range icon.speed
demolition 16 16 icon.star icon.player icon.player2 icon.player3 icon.player4
demolition 20 40 lob
demolition 24 24 icon.lives icon.clock
demolition 32 32 fire.centre fire.horizontal fire.vertical fx.note.fire item.bomb
demolition 32 32 item.range item.speed aim floor floor.top wall broken goal warning
demolition 32 36 bomb red.down red.up red.right red.left red yellow.down yellow.up
demolition 32 36 yellow.right yellow.left yellow fx.note.red fx.note.yellow
demolition 32 40 player.down player.up player.right player.left player
demolition 32 42 rider rider2 rider3 rider4
demolition 32 46 player2.down player2.up player2.right player2.left player3.down
demolition 32 46 player3.up player3.right player3.left player4.down player4.up
demolition 32 46 player4.right player4.left
demolition 44 44 fx.defeat fx.revive
demolition 52 52 fx.crumble fx.death
demolition 72 72 fx.explosion fx.pickup
frogger 16 16 icon.player icon.player2 icon.player3 icon.player4 icon.star
frogger 16 16 icon.hourglass icon.leap icon.clock
frogger 64 64 player.up player.down player player2.up player2.down player3.up
frogger 64 64 player3.down player4.up player4.down girl exit exit.taken exit2 exit3
frogger 64 64 exit4 exit.warning exit.visited open grass grass.top bank road
frogger 64 64 road.top water water.top boulevard hedge turtles.right turtles.left
frogger 64 64 turtles.warning.right turtles.warning.left turtles.under turtles
frogger 64 64 jaws.right jaws.left jaws.warning.right jaws.warning.left
frogger 64 64 jaws.open.right jaws.open.left snake.right snake.left snake
frogger 64 64 deadly-jaws.right deadly-jaws.left buggy1.right buggy1.left
frogger 64 64 buggy2.right buggy2.left buggy3.right buggy3.left vehicle
frogger 72 72 run-over drowned swept-away eaten crashed overstayed timed-out
frogger 96 64 log log1 log2 log3 log4 log5 biglog
frogger 96 96 fx.girl fx.death fx.death.drowned
frogger 112 64 car1.right car1.left car2.right car2.left car3.right car3.left
frogger 112 64 car4.right car4.left car5.right car5.left car6.right car6.left
frogger 112 64 bigcar.right bigcar.left
frogger 112 112 fx.home
frogger 152 64 truck1.right truck1.left truck2.right truck2.left truck3.right
frogger 152 64 truck3.left
frogger 160 64 alligator.right alligator.left alligator.warning.right
frogger 160 64 alligator.warning.left alligator.open.right alligator.open.left
frogger 160 64 alligator deadly-alligator.right deadly-alligator.left
frogger 160 64 deadly-alligator
frogger 192 64 vehicle.right vehicle.left
frogger 260 64 trailer1.right trailer1.left trailer2.right trailer2.left
frogger 264 64 flatbed.right flatbed.left
runner 16 16 icon.life icon.coin icon.clock icon.feather icon.star
runner 24 24 coin
runner 30 28 gem
runner 34 26 spikes spikes.winter
runner 36 34 walker walker.night
runner 36 36 hopper hopper.night hopper.winter
runner 36 38 walker.winter
runner 38 38 double-jump invincible
runner 44 34 chaser chaser.right chaser.night chaser.night.right chaser.winter
runner 44 34 chaser.winter.right
runner 44 44 player player.jump player.fall player.push player.cheer player.dead
runner 44 44 player-blue player-blue.jump player-blue.fall player-blue.push
runner 44 44 player-blue.cheer player-blue.dead player-pink player-pink.jump
runner 44 44 player-pink.fall player-pink.push player-pink.cheer player-pink.dead
runner 44 44 player-teal player-teal.jump player-teal.fall player-teal.push
runner 44 44 player-teal.cheer player-teal.dead player-yellow player-yellow.jump
runner 44 44 player-yellow.fall player-yellow.push player-yellow.cheer
runner 44 44 player-yellow.dead player-violet player-violet.jump player-violet.fall
runner 44 44 player-violet.push player-violet.cheer player-violet.dead player-white
runner 44 44 player-white.jump player-white.fall player-white.push
runner 44 44 player-white.cheer player-white.dead player-lime player-lime.jump
runner 44 44 player-lime.fall player-lime.push player-lime.cheer player-lime.dead
runner 44 44 player-star player-star.jump player-star.fall player-star.push
runner 44 44 player-star.cheer player-star.dead
runner 54 54 fx.coin fx.air-jump
runner 66 66 fx.gem fx.double-jump fx.invincible fx.death fx.respawn
runner 100 112 flag
runner 104 56 block block.night block.winter
runner 168 168 fx.level
runner 640 360 sky.day sky.night sky.winter
ui 10 10 button.play button.pause
ui 32 32 logo
"""

SOUNDS = """\
adventure 0 0 take drop walk say.cannot say.not-found say.unknown-command say.which
adventure 0 0 sound sound.bong sound.clang sound.creak sound.dong sound.fanfare
adventure 0 0 sound.launch sound.magic sound.munch sound.splash sound.thud
adventure 0 0 sound.ting sound.unlock
arena 0 0 shoot zap jump dash reload hit block spark death spawn explosion wreck
arena 0 0 turret missile raptor flask pickup pickup.slow pickup.weak
arena 0 0 pickup.vulnerable sudden_death level
demolition 0 0 bomb explosion crumble defeat death level win lose alarm slam go
demolition 0 0 pickup throw revive
frogger 0 0 hop jump home girl death death.run-over death.drowned death.swept-away
frogger 0 0 death.eaten level win lose
runner 0 0 jump air-jump coin gem double-jump invincible death death.pit death.wall
runner 0 0 level
ui 0 0 menu.move menu.select menu.start match.count match.go match.won match.lost
"""

COLOURS = """\
aqua aquamarine azure beige black blue brown chartreuse chocolate coral
cornflowerblue crimson cyan darkblue darkcyan darkgray darkgreen darkgrey darkorange
darkred darkslategray darkviolet deeppink deepskyblue dimgray dimgrey dodgerblue
firebrick forestgreen fuchsia gold goldenrod gray green greenyellow grey hotpink
indigo ivory khaki lavender lawngreen lightblue lightcoral lightcyan lightgray
lightgreen lightgrey lightpink lightskyblue lightyellow lime limegreen magenta
maroon midnightblue navy olive orange orangered orchid peru pink plum purple red
royalblue saddlebrown salmon sandybrown seagreen sienna silver skyblue slateblue
slategray slategrey snow springgreen steelblue tan teal tomato transparent turquoise
violet wheat white yellow yellowgreen
"""
