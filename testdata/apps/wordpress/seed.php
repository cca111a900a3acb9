<?php
// Installs WordPress and writes the blog of a fictional community garden.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1:' . getenv('APP_PORT');
require ABSPATH . 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

$password = getenv('APP_PASSWORD');
wp_install('Larkspur Garden', 'admin', 'admin@example.test', false, '', $password);
update_option('blogdescription', 'News from a fictional community garden');
update_option('show_avatars', 0);
update_option('default_pingback_flag', 0);
foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']) as $sample) {
    wp_delete_post($sample->ID, true);
}

$authors = [1];
foreach ([['cleo', 'Cleo Birchwell', 'editor'], ['bram', 'Bram Dunmarsh', 'author']] as [$login, $name, $role]) {
    $authors[] = wp_insert_user([
        'user_login' => $login, 'user_pass' => $password, 'user_email' => "$login@example.test",
        'display_name' => $name, 'role' => $role,
    ]);
}

// The editor's welcome guide loads its pictures from another host.
foreach ($authors as $id) {
    update_user_meta($id, 'wp_persisted_preferences', ['core/edit-post' => ['welcomeGuide' => false], '_modified' => gmdate('c')]);
}

function paragraph($text) {
    return "<!-- wp:paragraph -->\n<p>$text</p>\n<!-- /wp:paragraph -->";
}

$posts = [];
foreach ([
    ['Spring opening day', 'Events', 'spring', 'The gate opens at nine. Bring gloves and a mug.'],
    ['Sowing tomatoes indoors', 'Growing', 'seeds', 'Sow two seeds to a pot and keep the stronger one.'],
    ['Nettle soup', 'Recipes', 'spring', 'Pick the top four leaves and simmer them with a potato.'],
    ['A new water tank', 'News', 'water', 'The tank behind the shed holds 900 litres.'],
    ['Seed swap results', 'Events', 'seeds', 'We swapped 214 packets in one afternoon.'],
    ['Keeping slugs off lettuce', 'Growing', 'pests', 'A ring of wool pellets worked best in our trial.'],
    ['Rhubarb crumble', 'Recipes', 'baking', 'Bake for 35 minutes, until the edges bubble.'],
    ['The shed has a roof again', 'News', 'shed', 'Six volunteers finished it in a weekend.'],
    ['Watering in a dry month', 'Growing', 'water', 'Water deeply twice a week, early in the day.'],
    ['Courgette bread', 'Recipes', 'baking', 'Grate two courgettes and squeeze them dry.'],
    ['Harvest supper plans', 'Events', 'autumn', 'We still need tables and a second soup pot.'],
    ['Winter opening hours', 'News', 'winter', 'From November the gate closes at four.'],
] as $i => [$title, $category, $tag, $text]) {
    $posts[] = wp_insert_post([
        'post_title' => $title, 'post_content' => paragraph($text), 'post_status' => $i < 10 ? 'publish' : 'draft',
        'post_author' => $authors[$i % 3], 'post_date' => gmdate('Y-m-d 09:00:00', gmmktime(0, 0, 0, 3, 1 + 14 * $i, 2025)),
        'post_category' => [wp_create_category($category)], 'tags_input' => [$tag],
    ]);
}

foreach ([
    'About' => 'Larkspur Garden has 24 plots and one pond.',
    'Join' => 'A plot costs 30 crowns a year.',
    'Contact' => 'Write to garden@example.test.',
] as $title => $text) {
    wp_insert_post([
        'post_type' => 'page', 'post_title' => $title, 'post_content' => paragraph($text),
        'post_status' => 'publish', 'post_author' => 1,
    ]);
}

foreach ([
    [0, 'Ada', 1, 'I will bring a spare wheelbarrow.'],
    [1, 'Dev', 1, 'Mine came up in six days.'],
    [2, 'Elin', 1, 'Good with a spoon of cream.'],
    [4, 'Farid', 1, 'Thank you for the runner beans.'],
    [6, 'Ada', 1, 'I added ginger.'],
    [3, 'Greta', 0, 'Can we fill our own cans from it?'],
    [5, 'Hugo', 0, 'Did you try copper tape?'],
    [7, 'Bargain Sheds', 0, 'Buy cheap sheds today!'],
] as $i => [$post, $name, $approved, $text]) {
    wp_insert_comment([
        'comment_post_ID' => $posts[$post], 'comment_author' => $name, 'comment_content' => $text,
        'comment_author_email' => sanitize_title($name) . '@example.test', 'comment_approved' => $approved,
        'comment_date' => '2025-08-0' . ($i + 1) . ' 12:00:00',
    ]);
}
