from labcade import Game, Sprite

PADDLE_SPEED = 6
WINNING_SCORE = 5


class Pong(Game):
    help = "Get the ball past the other paddle five times. Alone, you play the computer."
    keys = ["up", "down"]
    max_seats = 2

    def start(self) -> None:
        for y in range(10, self.height, 40):
            self.add_box("#3c4464", 318, y, 4, 20, kind="net")
        self.paddles = [
            self.add_box("#92ccff", 20, 200, 12, 80, kind="paddle"),
            self.add_box("#f58a24", 608, 200, 12, 80, kind="paddle"),
        ]
        for seat in range(self.seats):
            self.paddles[seat].seat = seat
        self.points = [0, 0]
        self.labels = [self.add_text(0, 248, 24, 32), self.add_text(0, 360, 24, 32)]
        self.ball = self.add_circle("white", 0, 0, 14, kind="ball")
        self.serve(-1)

    def serve(self, direction: int) -> None:
        self.ball.x, self.ball.y, self.ball.vx, self.ball.vy = 313, 233, 0, 0

        def launch() -> None:
            self.ball.vx = 4 * direction
            self.ball.vy = self.random_int(-3, 3)

        self.after(60, launch)

    def update(self) -> None:
        ball = self.ball
        for side, paddle in enumerate(self.paddles):
            self.steer(side, paddle)
            is_coming = ball.vx < 0 if side == 0 else ball.vx > 0
            if is_coming and ball.touches(paddle):
                # Each return is faster, and the paddle's ends send the ball off at an angle.
                ball.vx = max(-12, min(12, -1.1 * ball.vx))
                ball.vy = (middle(ball) - middle(paddle)) / 8
                self.play_sound("frogger/hop")
        if ball.y < 0:
            ball.vy = abs(ball.vy)
        elif ball.y + ball.h > self.height:
            ball.vy = -abs(ball.vy)
        if ball.x < -ball.w:
            self.award_point(1)
        elif ball.x > self.width:
            self.award_point(0)

    def steer(self, side: int, paddle: Sprite) -> None:
        if side >= self.seats:
            paddle.y += max(-3, min(3, middle(self.ball) - middle(paddle)))
        elif self.is_down("up", side):
            paddle.y -= PADDLE_SPEED
        elif self.is_down("down", side):
            paddle.y += PADDLE_SPEED
        paddle.y = max(0, min(self.height - paddle.h, paddle.y))

    def award_point(self, side: int) -> None:
        self.points[side] += 1
        self.labels[side].text = self.points[side]
        if side < self.seats:
            self.scores[side] += 1
        self.play_sound("runner/coin")
        if self.points[side] < WINNING_SCORE:
            self.serve(1 if side == 0 else -1)
        elif self.seats == 2:
            self.end(winner=side)
        elif side == 0:
            self.win()
        else:
            self.lose()


def middle(sprite: Sprite) -> float:
    return sprite.y + sprite.h / 2


Pong.run()
