import java.util.List;
import labcade.*;

public class Pong extends Game {
    static final int PADDLE_SPEED = 6;
    static final int WINNING_SCORE = 5;

    Sprite[] paddles = new Sprite[2];
    Sprite[] labels;
    Sprite ball;
    int[] points = {0, 0};

    public Pong() {
        help = "Get the ball past the other paddle five times. Alone, you play the computer.";
        keys = List.of("up", "down");
        maxSeats = 2;
    }

    public void start() {
        for (int y = 10; y < height; y += 40) {
            addBox("#3c4464", 318, y, 4, 20).kind = "net";
        }
        paddles[0] = addBox("#92ccff", 20, 200, 12, 80);
        paddles[1] = addBox("#f58a24", 608, 200, 12, 80);
        for (int side = 0; side < 2; side++) {
            paddles[side].kind = "paddle";
            paddles[side].seat = side < seats ? side : -1;
        }
        labels = new Sprite[] {addText(0, 248, 24, 32), addText(0, 360, 24, 32)};
        ball = addCircle("white", 0, 0, 14);
        ball.kind = "ball";
        serve(-1);
    }

    void serve(int direction) {
        ball.x = 313;
        ball.y = 233;
        ball.vx = 0;
        ball.vy = 0;
        after(60, () -> launch(direction));
    }

    void launch(int direction) {
        ball.vx = 4 * direction;
        ball.vy = randomInt(-3, 3);
    }

    public void update() {
        for (int side = 0; side < 2; side++) {
            Sprite paddle = paddles[side];
            steer(side, paddle);
            boolean isComing = side == 0 ? ball.vx < 0 : ball.vx > 0;
            if (isComing && ball.touches(paddle)) {
                // Each return is faster, and the paddle's ends send the ball off at an angle.
                ball.vx = Math.max(-12, Math.min(12, -1.1 * ball.vx));
                ball.vy = (middle(ball) - middle(paddle)) / 8;
                playSound("frogger/hop");
            }
        }
        if (ball.y < 0) {
            ball.vy = Math.abs(ball.vy);
        } else if (ball.y + ball.h > height) {
            ball.vy = -Math.abs(ball.vy);
        }
        if (ball.x < -ball.w) {
            awardPoint(1);
        } else if (ball.x > width) {
            awardPoint(0);
        }
    }

    void steer(int side, Sprite paddle) {
        if (side >= seats) {
            paddle.y += Math.max(-3, Math.min(3, middle(ball) - middle(paddle)));
        } else if (isDown("up", side)) {
            paddle.y -= PADDLE_SPEED;
        } else if (isDown("down", side)) {
            paddle.y += PADDLE_SPEED;
        }
        paddle.y = Math.max(0, Math.min(height - paddle.h, paddle.y));
    }

    void awardPoint(int side) {
        points[side] += 1;
        labels[side].text = "" + points[side];
        if (side < seats) {
            scores[side] += 1;
        }
        playSound("runner/coin");
        if (points[side] < WINNING_SCORE) {
            serve(side == 0 ? 1 : -1);
        } else if (seats == 2) {
            end(side);
        } else if (side == 0) {
            win();
        } else {
            lose();
        }
    }

    static double middle(Sprite sprite) {
        return sprite.y + sprite.h / 2;
    }

    public static void main(String[] args) {
        run(Pong.class, args);
    }
}
