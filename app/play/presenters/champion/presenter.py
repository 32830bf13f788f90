"""Champion in the browser."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from touchline.envs.champion.actions import ACTIONS, FACES, OFFERS
from touchline.envs.champion.cards import PLAYER_CARDS, TEAM_SIZE, Symbol, symbol_of, team_cards
from touchline.envs.champion.game import Champion
from touchline.envs.champion.render import text
from touchline.envs.champion.render.drawing import _Painter
from touchline.envs.champion.state import News, Phase
from touchline.envs.core.compiled.record import Event, Status
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView, copy_of
from touchline.envs.core.render.cards import Back, Face
from touchline.envs.core.support.words import counted
from touchline.play.presenters.base import Json
from touchline.play.presenters.cards import CardPresenter, card, move, panel, pile, zone
from touchline.play.presenters.champion import questions
from touchline.play.presenters.single_moves import Action, Records, after_one

_SHOWS_FACE = (News.TURNED_UP, News.PLAYED, News.PLACED, News.GAVE_FACE_UP)
_SHOWS_BACK = (News.DREW, News.GAVE_FACE_DOWN)
_ENDINGS = {
    News.EMPTIED_HAND: ("{} wins the round", "No cards are left in that hand."),
    News.COLLECTED_TEAM: ("{} earns a round win", "All five of the team are placed."),
    News.VOIDED: ("The round is void", "Every seat passed with nothing to draw."),
}
# In brief, and in full.
_EFFECTS = {
    Symbol.REFEREE: ("skips a turn", "The next player misses a turn, unless they have a Cup."),
    Symbol.GOOOAL: ("they draw three", "The next player draws three cards, unless they answer it."),
    Symbol.GOALKEEPER: ("stops a Goooal", "Stops a Goooal of any colour. Otherwise it must match."),
    Symbol.AGENT: ("give a card away", "Lets you give one player card to another player."),
    Symbol.CUP: ("cancels any card", "Goes on any card, and cancels a Goooal or a Referee."),
}
_WHOLE_NAME = 24
_BACKS_IN_A_ROW = 10


class ChampionPresenter(CardPresenter):
    game: Champion
    cover_cards = (
        Back("#b9770e", "Lions"),
        Face("Sharks", "#2f74d9", "shirt", "7", marker="#1b7f9e"),
        Face("Cup", "#f2c230", "cup", "C"),
    )

    @cached_property
    def _painter(self) -> _Painter:
        return _Painter(self.any_view(), self.game.words)

    def _face(self, number: int, *moves: Json) -> Json:
        deck = self.game.deck
        colour = deck.colours[deck.cards[number].colour]  # in words too, for the colour-blind
        shown = card(self._painter._face(number), moves, name=deck.name(number), footer=colour)
        if number >= PLAYER_CARDS:
            effect, about = _EFFECTS[Symbol(symbol_of(number))]
            shown |= {"footer": f"{colour}: {effect}", "about": about}
        return shown

    def _back(self, back: int, *moves: Json) -> Json:
        name = f"{self.game.words.back(back)} back"
        return card(self._painter._back(back, _WHOLE_NAME), moves, name=name)

    def is_public_stop(self, seat_view: SeatView) -> bool:
        """Only a seat with a card to add may combine, and only one with a Cup may answer."""
        phase = seat_view.view["phase"]
        return not (phase[Phase.COMBINE] or phase[Phase.ANSWER_REFEREE])

    def may_take_back(self, seat_view: SeatView) -> bool:
        return bool(seat_view.view["offer"].any())

    def _held(self, seat_view: SeatView) -> list[int]:
        held = text.cards_in(seat_view.view["hand_players"], seat_view.view["hand_specials"])
        return sorted(held, key=lambda number: self.game.deck.cards[number].colour)

    def hand(self, seat_view: SeatView) -> list[Json]:
        view, cards = seat_view.view, []
        own = team_cards(int(view["team"][0].argmax()))
        for number in self._held(seat_view):
            moves = [move(ACTIONS.play + number, "Play on the discards")]
            if number in own:
                moves.append(move(ACTIONS.place + number % TEAM_SIZE, "Place in your team"))
            if number < PLAYER_CARDS:
                moves.append(move(ACTIONS.give + number, "Give"))
            cards.append(self._face(number, *moves))
        return cards

    def _hidden_hand(self, seat_view: SeatView, place: int) -> list[Json]:
        """Known cards face up; the others by their backs, which a large hand shows in stacks."""
        known, backs = (text.cards_in(seat_view.view[key][place]) for key in ("known", "backs"))
        for number in known:
            backs.remove(self.game.deck.back(number, self.game.words.backs))
        hidden = [self._back(back) for back in backs]
        if len(backs) > _BACKS_IN_A_ROW:
            hidden = [{**self._back(back), "count": n} for back, n in Counter(backs).items()]
        return [*map(self._face, known), *hidden]

    def _panel(self, seat_view: SeatView, place: int) -> Json:
        view = seat_view.view
        team, wins = int(view["team"][place].argmax()), int(view["wins"][place])
        players = [
            {**self._face(number), "absent": not placed}
            for number, placed in zip(team_cards(team), view["placed"][place], strict=True)
        ]
        own = place == 0 and seat_view.seat is not None
        hand = self.hand(seat_view) if own else self._hidden_hand(seat_view, place)
        notes = ["dealer"] * int(view["dealer"][place])
        zones = [zone(self.game.deck.teams[team], players, "chips")]
        shown = panel(seat_view, place, view["turn"][place], notes, hand, zones)
        return {**shown, "stars": [wins, int(view["rounds_to_win"])], "backs_matter": True}

    def _draw_pile(self, seat_view: SeatView, index: int) -> Json:
        name, size = f"Pile {text.PILE_NAMES[index]}", seat_view.view["pile_sizes"][index]
        if not size:
            return pile(name, None, 0)
        top = self._back(
            int(seat_view.view["pile_backs"][index].argmax()),
            move(ACTIONS.draw + index, f"Draw from {name}"),
            move(ACTIONS.turn_up + index, f"Turn up {name}"),
        )
        return pile(name, {**top, "name": f"{name}, {top['name']}"}, size)

    def table(self, seat_view: SeatView) -> Json:
        view = seat_view.view
        on_top = text.cards_in(view["top"])
        size = len(on_top) + view["discarded_players"].sum() + view["discarded_specials"].sum()
        middle = [
            self._draw_pile(seat_view, 0),
            pile("Discards", self._face(on_top[0]) if on_top else None, size),
            self._draw_pile(seat_view, 1),
        ]
        if elsewhere := text.unlocated(seat_view):
            middle.append(zone("In some other hand", map(self._face, elsewhere), "chips"))
        way = text.direction(seat_view) if seat_view.result is None else None
        return {
            "kind": "cards",
            "status": way or f"First to {counted(int(view['rounds_to_win']), 'round win')}",
            "waiting": None
            if view["deciding"] or view["phase"][Phase.OVER]
            else text.task(seat_view),
            "alerts": text.pending(seat_view),
            "seats": [self._panel(seat_view, place) for place in range(seat_view.seats)],
            "middle": middle,
        }

    def question(self, seat_view: SeatView, groups: Collection[str]) -> Json:
        return questions.question(seat_view, groups)

    def why_not(self, seat_view: SeatView) -> list[str]:
        return [questions.why_not(seat_view)] * int(seat_view.view["cards"][0])

    def ask(self, seat_view: SeatView, legal: Sequence[int]) -> Json:
        """A gift begins with a button, so the cards that could follow it are not dimmed."""
        asked = super().ask(seat_view, legal)
        if any(action - ACTIONS.offer in range(OFFERS) for action in legal):
            held = enumerate(self._held(seat_view))
            asked["in_reach"] = [index for index, number in held if number < PLAYER_CARDS]
            for index in asked["in_reach"]:
                asked["why_not"][index] = asked["why_not"][index] and questions.TO_GIVE
        return asked

    def goes_on(self, seat_view: SeatView, last_action: Action) -> bool:
        view = seat_view.view
        return bool(view["phase"][[Phase.COMBINE, Phase.PLACE, Phase.GIVE]].any())

    def round_end(
        self, before: Records, action: int, after: Records, event: Event
    ) -> Records | None:
        """The same move in a match that this round would win leaves the cards where they are."""
        if event.kind not in (News.EMPTIED_HAND, News.COLLECTED_TEAM):
            return None
        shorter = copy_of(before)
        old, new = (records[0]["managers"][event.seat]["wins"] for records in (before, after))
        # A team's fifth player may also empty the hand, which is a second win.
        shorter["rounds_to_win"] = old + 1 if event.kind == News.COLLECTED_TEAM else new
        ended = after_one(self.game, shorter, action)
        ended["rounds_to_win"], ended["status"] = before["rounds_to_win"], Status.LIVE
        return ended

    def reason(self, seat_view: SeatView, ending: int) -> str:
        wins = seat_view.view["wins"]
        ranked = sorted(range(seat_view.seats), key=lambda place: -wins[place])
        return f"Round wins: {', '.join(f'{wins[p]} for {seat_view.name_at(p)}' for p in ranked)}."

    def label(self, seat_view: SeatView, action: int) -> str:
        if 0 <= action - ACTIONS.offer < OFFERS:
            places, face = divmod(action - ACTIONS.offer, FACES)
            return f"Give {seat_view.name_at(places + 1)} a card {text.FACE_NAMES[face]}"
        if 0 <= action - ACTIONS.place < TEAM_SIZE:
            team = team_cards(int(seat_view.view["team"][0].argmax()))
            return f"Place {self.game.deck.name(team[action - ACTIONS.place])}"
        if action == ACTIONS.decline and seat_view.view["phase"][Phase.ANSWER_REFEREE]:
            return "Lose the turn"
        if (way := action - ACTIONS.direction) in (0, 1):
            return f"Go {text.DIRECTIONS[way]}, to {seat_view.name_at((1, -1)[way])}"
        for first, verb in ((ACTIONS.draw, "Draw from"), (ACTIONS.turn_up, "Turn up")):
            if (index := action - first) in (0, 1):
                return f"{verb} Pile {text.PILE_NAMES[index]}"
        return super().label(seat_view, action)

    def button(self, seat_view: SeatView, action: int) -> Json:
        """Ten gifts must fit on a phone, so each receiver is named once."""
        if not 0 <= action - ACTIONS.offer < OFFERS:
            return super().button(seat_view, action)
        places, face = divmod(action - ACTIONS.offer, FACES)
        group = f"Give {seat_view.name_at(places + 1)}"
        return {"action": action, "group": group, "label": text.FACE_NAMES[face]}

    def news(self, event: Event) -> Json:
        told: Json = {"text": self.game.narrate(event)}
        if event.kind in _ENDINGS:
            banner, told["reason"] = _ENDINGS[News(event.kind)]
            told["banner"] = banner.format(seat_name(event.seat))
        elif event.kind in _SHOWS_FACE:
            told["card"] = self._face(event.a)
        elif event.kind in _SHOWS_BACK:
            told["card"] = self._back(event.a)
        return told
