"""Which reply belongs to which prompt, and what a search shows of one."""

from ccmux.model.messages import Message, last_exchange, reply_to, sentence_with


def test_the_reply_is_that_of_the_very_turn():
    words = ["?earlier", "a", "?my  task", "?and this", "b", "c", "?later", "d"]
    messages = [Message(None, word.lstrip("?"), word.startswith("?")) for word in words]
    assert (reply_to("my task", messages), reply_to("unheard", messages)) == ("c", None)


def test_a_prompt_is_known_again_with_an_image_in_place_of_its_path():
    messages = [Message(None, "other", True), Message(None, "a", False)]
    messages += [Message(None, "[Image #1] What is wrong?", True), Message(None, "b", False)]
    assert reply_to("What is wrong?\n/srv/page.png", messages) == "b"


def test_a_new_prompt_has_no_reply_unless_it_was_written_after_its_own():
    assert last_exchange([Message(1, "old", False), Message(2, "new", True)]) == ("new", None)
    assert last_exchange([Message(2.5, "own", False), Message(2, "new", True)]) == ("new", "own")


def test_the_sentence_starts_near_the_word():
    assert sentence_with("b", "ß" * 90 + "B. More") == "…" + "ß" * 30 + "B."
