//! Whole letters, in words that the Sorter was not taught.

use super::*;

#[test]
fn a_letter_gets_the_answer_that_its_question_gets_alone() {
    let office = taught_shop();
    let questions = [
        ("returns", "Could I return a bookcase that I no longer need?"),
        ("hours", "Until what time are you open on Friday?"),
        ("parcel", "My parcel has still not arrived. Can I track it?"),
        ("returns", "Ich möchte das Regal gern zurückschicken."),
        ("hours", "Haben Sie am Freitag geöffnet?"),
        ("parcel", "Wann kommt denn mein Paket?"),
    ];
    let letters = [
        "Hello,\n\n{}\n\nKind regards\nMira Lind\n-- \nParcel Returns Ltd, open 9 to 5\n",
        "Dear Shelf Shop team,\n{}\nThanks,\nMira\nHead of Delivery | Opening Hours Inc.\nSent from my iPhone",
        "Sehr geehrte Damen und Herren,\n\n{}\n\nMit freundlichen Grüßen\nKatrin Roß\nPaketdienst Nord GmbH\n",
        "Hyvä asiakaspalvelu,\n\n{}\n\nYstävällisin terveisin,\nAino Virta",
    ];
    let mut sure = 0;
    for (answer, question) in questions {
        let alone = office.sort(question);
        assert_eq!(alone.guess.as_deref(), Some(answer), "{question}");
        sure += usize::from(alone.choice.is_some());
        for letter in letters.map(|letter| letter.replace("{}", question)) {
            assert_eq!(office.sort(&letter), alone, "{letter}");
        }
    }
    assert!(sure >= 4, "it is sure of {sure}");
}

#[test]
fn two_questions_or_a_complaint_with_an_answers_words_go_to_a_person() {
    let office = taught_shop();
    let letters = [
        "How do I return the shelf? And are you open on Saturday?",
        "Where is my parcel? Also, how much weight can the shelf hold?",
        "Wann haben Sie geöffnet? Und wo bleibt mein Paket?",
        "When is the showroom open?\n\nThanks\nMira\n\nPS: One board is cracked and I want a replacement.",
        "Your driver threw my parcel over the fence and swore at me. I want to make a complaint.",
        "I drove an hour during your opening hours and the door was locked. This is terrible service.",
        "You refused my return and kept my money. My lawyer will write to you.",
        "Ihr Fahrer hat das Paket in den Regen gestellt. Ich möchte mich beschweren.",
        "Meine Rücksendung liegt seit Wochen bei Ihnen, das ist eine Frechheit. Ich gehe zum Anwalt.",
    ];
    let answered = Vec::from_iter(letters.into_iter().filter(|letter| office.sort(letter).choice.is_some()));
    assert_eq!(answered, [""; 0]);
}
